package cli

import (
	"cmp"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/plot"
	"github.com/mlp/mlp/study"
)

var pictureKinds = []string{"images", "boundary", "curve", "confusion", "roc", "weights", "network", "mistakes", "precision-recall", "calibration", "residuals", "importance", "waterfall", "dependence"}

type plotFlags struct {
	*dataFlags
	decision            *thresholdFlags
	relabel             relabelling
	name, format, title string
	order               string
	height, width       int
	modelNames          []string
	why                 whyPlotFlags
}

func (a *app) plotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "plot KIND [MODEL…] [DATA] -o FILE", Args: plotArguments,
		Short: "Draw data or a model, as PNG or SVG",
		Long: `Draw a picture, as .png or .svg by the name of FILE.

Kinds:
  images DATA                  100 random rows, as a grid of images
  boundary MODEL DATA          the regions of each class under the points, for two inputs
  curve MODEL…                 training and validation loss by epoch, for one model or several
  confusion MODEL DATA         how often each class is taken for each other
  roc MODEL DATA               ROC curves, with their areas
  weights MODEL [DATA]         what each first-layer unit responds to; DATA gives the image shape
  network MODEL                a diagram of the layers, with the weights of a small network
  mistakes MODEL DATA          the errors made with the most confidence
  precision-recall MODEL DATA  precision against recall, at every threshold
  calibration MODEL DATA       stated probabilities against how often they come true
  residuals MODEL DATA         the errors of a regression
  importance MODEL DATA        the columns that the model relies on
  waterfall MODEL DATA         what each column adds to the answer for --row N
  dependence MODEL DATA        how the mean prediction moves with --column COL`,
		Example: `mlp plot images example:digits -o digits.png
mlp plot boundary model.mlp example:moons -o moons.svg`,
	}
	f, flags := &plotFlags{}, cmd.Flags()
	flags.VarP(path(&f.name), "output", "o", "write to `FILE`")
	flags.Var(choice(&f.format, "png", "svg"), "format", "`png|svg`: the format, if the name of FILE does not end in it")
	flags.StringVar(&f.title, "title", "", "replace the title with `TEXT`")
	flags.Var(commaList(&f.modelNames), "names", "the `NAMES` of a curve's models, as in small,large (default: their files')")
	f.addImageFlags(cmd)
	f.why.addTo(flags)
	f.relabel, f.decision, f.dataFlags = addRelabelFlag(cmd), addThresholdFlags(cmd), a.addDataFlags(cmd, forScoring)
	cmd.RunE = func(_ *cobra.Command, args []string) error { return f.run(args[0], args[1:]) }
	return cmd
}

func (f *plotFlags) addImageFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(parser(f.parseImageSize), "image-size", "each row is an image of `HxW` pixels, such as 28x28 (default: as the file says, or a square)")
	flags.Var(choice(&f.order, "row", "column"), "image-order", "`row|column`: how pixels are stored; use it if images are mirrored and on their side (default: column for MAT, else row)")
}

func plotArguments(_ *cobra.Command, args []string) error {
	if len(args) == 0 || !slices.Contains(pictureKinds, args[0]) {
		return usagef("the kind of picture comes first: %s", listed(pictureKinds))
	}
	form, ok := "MODEL DATA", len(args) == 3
	switch args[0] {
	case "images":
		form, ok = "DATA", len(args) == 2
	case "curve":
		form, ok = "MODEL…", len(args) >= 2
	case "weights", "network":
		form, ok = "MODEL [DATA]", len(args) == 2 || len(args) == 3
	}
	if !ok {
		return usagef("the form is: mlp plot %s %s -o FILE", args[0], form)
	}
	return nil
}

func (f *plotFlags) parseImageSize(text string) error {
	height, width, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(text), "×", "x"), "x")
	if atLeast(&f.height, 1)(height) != nil || atLeast(&f.width, 1)(width) != nil {
		return errors.New("it must be a height and a width, as in 28x28")
	}
	return nil
}

func (f *plotFlags) run(kind string, files []string) error {
	format := cmp.Or(f.format, strings.TrimPrefix(strings.ToLower(filepath.Ext(f.name)), "."))
	if f.name == "" || format != "png" && format != "svg" {
		return usagef("give -o a file whose name ends in .png or .svg, or add --format")
	}
	inputs := append(slices.Clone(files), f.read.Labels, f.why.reference)
	if err := oneStdin(inputs...); err != nil {
		return err
	}
	out, err := f.app.newBinaryOutput(f.name, inputs...)
	if err != nil {
		return err
	}
	figure, err := f.draw(kind, files)
	if err != nil {
		return err
	}
	write := figure.WriteSVG
	if format == "png" {
		if write = figure.WritePNG; len(figure.NeedsSVG()) > 0 {
			f.app.noticef("PNG has no font for %s; write .svg to show them", message.QuoteList(figure.NeedsSVG()))
		}
	}
	if err := out.write(write); err != nil {
		return err
	}
	return f.app.wrote(out, kind, object{"kind": kind, "format": format})
}

func (f *plotFlags) plotOptions() []plot.Option {
	options := []plot.Option{plot.Title(f.title), plot.Seed(f.seed)}
	if f.height > 0 {
		options = append(options, plot.ImageSize(f.height, f.width))
	}
	if f.order != "" {
		options = append(options, plot.ColumnMajor(f.order == "column"))
	}
	return options
}

func (f *plotFlags) draw(kind string, files []string) (*plot.Figure, error) {
	switch kind {
	case "images":
		return f.drawImages(files[0])
	case "curve":
		return f.drawCurve(files)
	}
	model, err := f.app.loadModel(files[0])
	if err != nil {
		return nil, err
	}
	if model, err = f.decision.apply(f.app, model); err != nil {
		return nil, err
	}
	if kind == "weights" || kind == "network" {
		return f.drawModel(kind, model, files[1:])
	}
	if kind == "waterfall" || kind == "dependence" {
		return f.drawWhy(kind, model, files[1])
	}
	set, err := f.setFor(model, files[1])
	if err != nil {
		return nil, err
	}
	if model, err = f.relabel.matching(model, set.Classes()); err != nil {
		return nil, err
	}
	shown, err := f.relabel.among(model.Classes())
	if err != nil {
		return nil, err
	}
	draw := map[string]func(*mlp.Model, *data.Set, ...plot.Option) (*plot.Figure, error){
		"boundary": plot.Boundary, "confusion": plot.Confusion, "roc": plot.ROC, "mistakes": plot.Mistakes,
		"precision-recall": plot.PrecisionRecall, "calibration": plot.Calibration, "residuals": plot.Residuals, "importance": f.drawImportance,
	}[kind]
	return draw(model, set, append(f.plotOptions(), plot.ClassNames(shown))...)
}

func (f *plotFlags) drawImportance(model *mlp.Model, set *data.Set, options ...plot.Option) (*plot.Figure, error) {
	columns, err := f.importance(model, set, study.ImportanceOptions{})
	if err != nil {
		return nil, err
	}
	if image, ok := set.Inputs().Image(); ok && image.Height*image.Width == len(columns) {
		options = append([]plot.Option{plot.ImageSize(image.Height, image.Width), plot.ColumnMajor(image.ColumnMajor)}, options...)
	}
	return plot.Importance(model, columns, options...)
}

// drawModel takes from the data, if there is any, the shape of its images.
func (f *plotFlags) drawModel(kind string, model *mlp.Model, files []string) (*plot.Figure, error) {
	model, err := f.relabel.model(model)
	if err != nil {
		return nil, err
	}
	var options []plot.Option
	if len(files) > 0 {
		file, err := f.describe(files[0], f.optionsFor(model))
		if err != nil {
			return nil, err
		}
		if image, ok := file.Table.Image(); ok {
			options = append(options, plot.ImageSize(image.Height, image.Width), plot.ColumnMajor(image.ColumnMajor))
		}
	}
	if options = append(options, f.plotOptions()...); kind == "weights" {
		return plot.Weights(model, options...)
	}
	return plot.Network(model, options...)
}

// describe reads rows that need no targets.
func (f *plotFlags) describe(argument string, o source.Options) (*source.Content, error) {
	file, err := source.Describe(argument, o)
	if err == nil && file.Table == nil {
		err = file.Problem
	}
	return file, err
}

func (f *plotFlags) drawImages(argument string) (*plot.Figure, error) {
	file, err := f.describe(argument, f.options())
	if err != nil {
		return nil, err
	}
	// Unless a column is named as the label, there is one only if the columns make no image with it.
	rows, side := file.Table, int(math.Sqrt(float64(file.Table.Width())))
	if len(f.read.Targets) > 0 || !tabular.Of(rows).IsArray() && rows.Width() != cmp.Or(f.height*f.width, side*side) {
		if f.app.notify(file.Notices()...); file.Problem != nil {
			return nil, file.Problem
		}
		rows = file.Set.Inputs()
	}
	return plot.Images(rows, f.plotOptions()...)
}

func (f *plotFlags) drawCurve(files []string) (*plot.Figure, error) {
	if f.modelNames != nil && len(f.modelNames) != len(files) {
		return nil, usagef("--names has %s for %s", plaintext.Counted(len(f.modelNames), "name"), plaintext.Counted(len(files), "model"))
	}
	models, names := make([]*mlp.Model, len(files)), f.modelNames
	for i, file := range files {
		var err error
		if models[i], err = f.app.loadModel(file); err != nil {
			return nil, err
		}
		if f.modelNames == nil {
			names = append(names, strings.TrimSuffix(filepath.Base(file), ".mlp"))
		}
	}
	if f.modelNames == nil && len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		names = files
	}
	return plot.Curve(models, append(f.plotOptions(), plot.ModelNames(names...))...)
}

package message

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A Setting is something that a user can give, perhaps with the value to give it.
type Setting struct {
	Flag   string // the command's, without its dashes; "" if it has none
	Go     string // the field or argument; "" if the library has none
	Values []any  // none; the value; or a key and its value
}

// The settings that messages name.
var (
	// Reading files.
	Header      = Setting{Flag: "header", Go: "Options.Header"}
	Type        = Setting{Flag: "type", Go: "Options.Types"}
	Missing     = Setting{Flag: "missing", Go: "Options.Missing"}
	Drop        = Setting{Flag: "drop", Go: "Options.Drop"}
	Use         = Setting{Flag: "use", Go: "Options.Use"}
	Keep        = Setting{Flag: "keep", Go: "Options.Keep"}
	Decimal     = Setting{Flag: "decimal", Go: "Options.Decimal"}
	Dates       = Setting{Flag: "dates", Go: "Options.Dates"}
	DateLayout  = Setting{Flag: "date-layout", Go: "Options.DateLayouts"}
	Skip        = Setting{Flag: "skip", Go: "Options.Skip"}
	SkipLast    = Setting{Flag: "skip-last", Go: "Options.SkipLast"}
	Separator   = Setting{Flag: "separator", Go: "csvfile.Separator"}
	Encoding    = Setting{Flag: "encoding", Go: "csvfile.Encoding"}
	Sheet       = Setting{Flag: "sheet", Go: "Sheet"}
	X           = Setting{Flag: "x", Go: "datafile.Options.X"}
	Y           = Setting{Flag: "y", Go: "datafile.Options.Y"}
	Labels      = Setting{Flag: "labels", Go: "datafile.Options.Labels"}
	Weight      = Setting{Flag: "weight", Go: "datafile.Options.Weight"}
	FileMemory  = Setting{Flag: "memory", Go: "datafile.Options.Memory"}
	Distributed = Setting{Flag: "distributed", Go: "a Cluster"}
	Memory      = Setting{Flag: "memory", Go: "Files.Memory"}

	// Making sets.
	Target  = Setting{Flag: "target", Go: "Targets"}
	Task    = Setting{Flag: "task", Go: "Task"}
	Folds   = Setting{Flag: "folds", Go: "folds"}
	Time    = Setting{Flag: "time", Go: "Config.Time"}
	Ordered = Setting{Flag: "ordered", Go: `"" as the column`}

	// Training.
	Start       = Setting{Flag: "init", Go: "Config.Start"}
	Hidden      = Setting{Flag: "hidden", Go: "Config.Hidden"}
	Initializer = Setting{Flag: "initializer", Go: "Config.Initializer"}
	Scale       = Setting{Flag: "scale", Go: "Config.Scale"}
	Poly        = Setting{Flag: "poly", Go: "Config.Poly"}
	Loss        = Setting{Flag: "loss", Go: "Config.Loss"}
	Optimizer   = Setting{Flag: "optimizer", Go: "Config.Optimizer"}
	Rate        = Setting{Flag: "lr", Go: "Config.Rate"}
	Momentum    = Setting{Flag: "momentum", Go: "Config.Momentum"}
	Beta2       = Setting{Flag: "beta2", Go: "Config.Beta2"}
	LayerRates  = Setting{Flag: "layer-rates", Go: "Config.LayerRates"}
	LearnScale  = Setting{Flag: "learn-scale", Go: "Config.LearnScale"}
	L2          = Setting{Flag: "l2", Go: "Config.L2"}
	WeightDecay = Setting{Flag: "weight-decay", Go: "Config.WeightDecay"}
	HuberDelta  = Setting{Flag: "huber-delta", Go: "Config.HuberDelta"}
	Quantile    = Setting{Flag: "quantile", Go: "Config.Quantile"}
	Holdout     = Setting{Flag: "holdout", Go: "Config.Holdout"}
	Valid       = Setting{Flag: "valid", Go: "Config.Valid"}
	Resume      = Setting{Flag: "resume", Go: "Trainer.Resume"}
	Ensemble    = Setting{Flag: "ensemble", Go: "Config.Ensemble"}

	// Importing weights.
	ImportActivation = Setting{Flag: "activation", Go: "Options.Activation"}
	ImportClasses    = Setting{Flag: "classes", Go: "Options.Classes"}
	ImportScale      = Setting{Flag: "input-scale", Go: "Options.InputScale"}
	ImportTask       = Setting{Flag: "task", Go: "Options.Task"}
	ImportLoss       = Setting{Flag: "loss", Go: "Options.Loss"}

	// Plotting.
	ImageSize  = Setting{Flag: "image-size", Go: "plot.ImageSize"}
	ImageOrder = Setting{Flag: "image-order", Go: "plot.ColumnMajor"}

	// Predicting.
	Strict      = Setting{Flag: "strict"}
	Positive    = Setting{Flag: "positive", Go: "Model.WithPositive"}
	Threshold   = Setting{Flag: "threshold", Go: "Model.WithThreshold"}
	Reference   = Setting{Flag: "reference", Go: "Model.WithReference"}
	Calibration = Setting{Flag: "calibration", Go: "Model.WithCalibration"}
	ExplainOf   = Setting{Flag: "of", Go: "ExplainOptions.Of"}
)

// A Placeholder is a value that the user must fill in. Only the command shows it.
type Placeholder string

// The placeholders.
const (
	AnyColumn Placeholder = "COL"
	AnyFile   Placeholder = "FILE"
)

// To returns the setting with a value, or with a key and its value.
func (s Setting) To(values ...any) Setting {
	s.Values = values
	return s
}

// The surfaces that have a name for every setting of theirs.
var (
	Command = Surface{Setting: asFlag}
	Library = Surface{Setting: asGo, And: " and "}
	// Page is for a reader who can give no setting.
	Page = Surface{Setting: func(Setting) string { return "" }}
)

// asFlag gives "--missing P" or "--type zip=category".
func asFlag(s Setting) string {
	if s.Flag == "" {
		return ""
	}
	words := make([]string, len(s.Values))
	for i, value := range s.Values {
		words[i] = shellWord(fmt.Sprint(value))
	}
	if s.Flag == Header.Flag && len(words) == 1 {
		return "--header=" + words[0]
	}
	return strings.TrimSpace("--" + s.Flag + " " + strings.Join(words, "="))
}

// shellWord spells a text so that a shell reads it back: bare, if it would leave it alone.
func shellWord(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	}
	switch {
	case text != "" && len(text) <= longestQuoted && !strings.ContainsFunc(text, special):
		return text
	case strings.ContainsAny(text, "$`!") && Quote(text) == `"`+text+`"`: // double quotes leave these active
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return Quote(text)
}

// asGo gives `Options.Missing = "P"` or `Options.Types["zip"] = "category"`.
func asGo(s Setting) string {
	switch {
	case s.Go == "" || len(s.Values) == 0 || s.Values[0] == AnyColumn || s.Values[0] == AnyFile:
		return s.Go
	case len(s.Values) == 1:
		return s.Go + " = " + goValue(s.Values[0])
	}
	return s.Go + "[" + goValue(s.Values[0]) + "] = " + goValue(s.Values[1])
}

func goValue(value any) string {
	switch value := value.(type) {
	case int, bool:
		return fmt.Sprint(value)
	case float64:
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return Quote(fmt.Sprint(value))
}

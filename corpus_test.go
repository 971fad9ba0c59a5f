package mlp_test

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/engine"
	"github.com/mlp/mlp/internal/ref"
	"github.com/mlp/mlp/internal/tabular"
)

func TestSmallFilesTrainAsTheirConcatenation(t *testing.T) {
	lines, c := pointLines(200), mlp.Config{Hidden: []int{8}, Optimizer: mlp.LBFGS, Epochs: 5}
	f := filesOf(pointsHeader, lines[:150], nil, lines[150:])
	f.Memory = 0
	if !bytes.Equal(fileOf(sure(fitFiles(t, f, c))), fileOf(fitted(t, pointSet(lines), c))) {
		t.Error("the models differ")
	}
}

// As text, 1.125 beside a column of decimal commas could be 1125.
func TestNumbersThatAreStoredAsSuchTakeNoDecimalMark(t *testing.T) {
	table := sure(data.NewTable(
		data.Numbers("stored", []float64{1.125, 2.375, math.NaN(), 7.625}), data.Texts("written", []string{"0,5", "1,25", "2,5", "0,75"}),
		data.Texts("class", []string{"a", "b", "a", "b"}),
	))
	f := mlp.Files{Names: []string{"book"}, Read: func(string, data.Options) iter.Seq2[*data.Table, error] {
		return func(yield func(*data.Table, error) bool) { yield(table, nil) }
	}}
	c := mlp.Config{Hidden: []int{2}, Epochs: 1}
	if !bytes.Equal(fileOf(sure(fitFiles(t, f, c))), fileOf(fitted(t, sure(table.Set("")), c))) {
		t.Error("the models differ")
	}
}

// The scaling, the class weights and the L2 term all come from all rows, not the sample.
func TestRowsOnDiskTrainAsRowsInMemory(t *testing.T) {
	lines := pointLines(3000)
	c := mlp.Config{Hidden: []int{8}, Activation: mlp.Tanh, InOrder: true, Batch: 70, Epochs: 2, L2: 3, Dropout: 0.1, BalanceClasses: true, Ensemble: 2}
	for i := 1000; i < 1250; i++ { // whole chunks with no target, and with no weight
		lines[i], lines[i+500] = "1,1,red,1,\n", "1,1,red,0,a\n"
	}
	f := filesOf(pointsHeader, lines[:1700], lines[1700:])
	f.Weight, c.Scale = "w", mlp.ScaleMinMax
	wantSameWeights(t, sure(fitFiles(t, f, c)), fitted(t, sure(pointSet(lines).WithWeightColumn("w")), c))

	lines, c.Scale = pointLines(3000), mlp.ScaleStandard
	wantSameWeights(t, sure(fitFiles(t, filesOf(pointsHeader, lines), c)), fitted(t, pointSet(lines), c))
}

func TestValuesOnDiskAreRegressed(t *testing.T) {
	lines := pointLines(2000)
	f, c := filesOf(pointsHeader, lines), mlp.Config{Hidden: []int{8}, Activation: mlp.Tanh, Scale: mlp.ScaleNone, InOrder: true, Epochs: 2}
	f.Targets = []string{"x", "y"}
	wantSameWeights(t, sure(fitFiles(t, f, c)), fitted(t, sure(pointTable(lines).Values("x", "y")), c))
}

func TestFilesSortedByClassLearnAsWell(t *testing.T) {
	lines := pointLines(9000)
	test, lines := pointSet(lines[6000:]), lines[:6000]
	c := mlp.Config{Hidden: []int{16}, Batch: 32, Rate: 0.01, Epochs: 2}
	want := sure(fitted(t, pointSet(lines), c).Evaluate(test)).Score
	got := sure(sure(fitFiles(t, filesOf(pointsHeader, byClass(lines)), c)).Evaluate(test)).Score
	if wantNear(t, "the accuracy", got, want, 0.02); got < 0.95 {
		t.Errorf("the accuracy is only %v", got)
	}
}

func TestWhatIsRareDeepInALaterFileIsFound(t *testing.T) {
	with := func(line string) mlp.Files {
		lines := pointLines(4000)
		lines[3456] = line
		return filesOf(pointsHeader, lines[:2000], lines[2000:])
	}
	c := mlp.Config{Hidden: []int{2}, Epochs: 1}
	model := sure(fitFiles(t, with(",1,violet,1,z\n"), c))
	if !slices.Equal(model.Classes(), []string{"a", "b", "c", "z"}) {
		t.Errorf("the classes are %q", model.Classes())
	}
	if inputs := len(model.Layers()[0].Weights); inputs != 2+1+4+1 { // x and its mark, y, the colours, w
		t.Errorf("there are %d inputs", inputs)
	}
	for line, message := range map[string]string{
		"1,oops,red,1,a\n":  `part-1.csv:1458: column "y" holds "oops"`,
		"1,1e300,red,1,a\n": `part-1.csv:1458: column "y"`,
		"1,1,red,1,a,1\n":   "part-1.csv:1458: the row has 6 cells",
	} {
		_, err := fitFiles(t, with(line), c)
		wantErrorSaying(t, err, message)
	}
}

func TestKindsAndIdsFollowFromAllRows(t *testing.T) {
	var lines []string
	for i := range 5000 {
		zip, day, rare := fmt.Sprint(10000+i%7), 1+i%12, 0
		if i == 4321 {
			zip, day, rare = "00501", 25, 1
		}
		lines = append(lines, fmt.Sprintf("%d,%s,%02d/03/2024,%d,same,%d\n", i+1, zip, day, rare, i%2))
	}
	sample := sure(mlp.Scan(t.Context(), filesOf("n,zip,day,rare,constant,class\n", lines[:2500], lines[2500:]))).Sample()
	var got []string
	for _, info := range tabular.Of(sample.Inputs()).Columns() {
		got = append(got, fmt.Sprint(info.Format.Kind, info.Format.Dates, " ", info.Used, " ", info.Err))
	}
	want := []string{"number false <nil>", "category true <nil>", "datedmy true <nil>", "number true <nil>", "category false <nil>"}
	if !slices.Equal(got, want) || sample.Rows() > 400 {
		t.Errorf("from %d rows the columns are %q, want %q", sample.Rows(), got, want)
	}
}

func TestACountThatStartsAgainInEachFileIsNoId(t *testing.T) {
	var day []string
	for hour := range 24 {
		day = append(day, fmt.Sprintf("%d,%d.5,%d\n", hour, hour%5, hour/12))
	}
	corpus := sure(mlp.Scan(t.Context(), filesOf("hour,x,class\n", slices.Repeat([][]string{day}, 40)...)))
	if hour := tabular.Of(corpus.Sample().Inputs()).Columns()[0]; !hour.Used || corpus.Sample().Rows() == corpus.Rows() {
		t.Errorf("from %d rows, the notes are %q", corpus.Sample().Rows(), corpus.Notices())
	}
}

func TestHeldOutRowsAreBoundedAndNotTrainedOn(t *testing.T) {
	f := filesOf(pointsHeader, pointLines(3000))
	trainer := sure(corpusTrainer(t, f, mlp.Config{Hidden: []int{2}, Epochs: 1, Holdout: 0.3}))
	h := sure(runToEnd(t.Context(), trainer)).History()
	if h.ValidRows < 50 || h.ValidRows > 300 || h.TrainRows+h.ValidRows != 3000 || !strings.Contains(fmt.Sprint(trainer.Notices()), "not 900") {
		t.Errorf("%d rows train and %d validate, with the notices %q", h.TrainRows, h.ValidRows, trainer.Notices())
	}
	h = sure(fitFiles(t, f, mlp.Config{Hidden: []int{2}, Epochs: 5, Reserve: 0.02})).History()
	if h.TrainRows != 3000 || h.ValidRows < 50 || h.ValidRows > 70 {
		t.Errorf("with a reserve, %d rows train and %d validate", h.TrainRows, h.ValidRows)
	}
}

func TestARunFromDiskResumesFromAnyStep(t *testing.T) {
	lines := pointLines(2000)
	f, c := filesOf(pointsHeader, lines), mlp.Config{Hidden: []int{4}, Epochs: 5, Reserve: 0.05, Ensemble: 2, Batch: 50}
	want := fileOf(sure(fitFiles(t, f, c)))
	var saved bytes.Buffer
	var model *mlp.Model
	for stops := 0; model == nil; stops++ {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		c.Progress = func(mlp.Progress) {
			if calls++; calls == 3 {
				cancel()
			}
		}
		trainer := sure(corpusTrainer(t, f, c))
		if stops > 0 {
			if err := trainer.Resume(&saved); err != nil {
				t.Fatal(err)
			}
		}
		if model, _ = runToEnd(ctx, trainer); model != nil && stops < 4 || stops > 100 {
			t.Fatalf("the run was stopped %d times", stops)
		}
		cancel()
		if err := trainer.Checkpoint(&saved); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(fileOf(model), want) {
		t.Error("the resumed run's model is not the unbroken one's")
	}
	f.Memory *= 2
	wantErrorSaying(t, sure(corpusTrainer(t, f, c)).Resume(bytes.NewReader(saved.Bytes())), "Files.Memory or the number of ranks")
	lines[1999] = "9" + strings.TrimPrefix(lines[1999], "-")
	wantErrorSaying(t, sure(corpusTrainer(t, filesOf(pointsHeader, lines), c)).Resume(&saved), `column "x"`)
}

func TestWhatNeedsAllRowsAtOnceIsRefusedAndLeavesNoCache(t *testing.T) {
	f, dir := filesOf(pointsHeader, pointLines(2000)), t.TempDir()
	t.Setenv("TMPDIR", dir)
	for message, c := range map[string]mlp.Config{
		"Optimizer is L-BFGS": {Optimizer: mlp.LBFGS}, "Loss is the perceptron's": {Loss: mlp.PerceptronLoss}, "Batch is 2000 rows": {Batch: mlp.FullBatch},
	} {
		_, err := fitFiles(t, f, c)
		wantErrorSaying(t, err, message)
	}
	trainer := sure(corpusTrainer(t, f, mlp.Config{}))
	_, err := trainer.Feed(t.Context(), pointSet(pointLines(10)))
	wantErrorSaying(t, err, "cannot be fed")
	if trainer.Close(); len(sure(os.ReadDir(dir))) > 0 {
		t.Error("files are left")
	}
}

func TestRanksTrainAsOneProcessOnTheSameBatches(t *testing.T) {
	lines := pointLines(1501) // the last step has one row, and so some ranks have none
	c := mlp.Config{Hidden: []int{70, 50}, Activation: mlp.Tanh, InOrder: true, Batch: 50, Epochs: 2, Optimizer: mlp.AdamW, LearnScale: true, Ensemble: 2, Threads: 1}
	want := fitted(t, pointSet(lines), c)
	for size := 2; size <= 3; size++ {
		inRanks(size, filesOf(pointsHeader, lines), func(_ int, f mlp.Files) { wantSameWeights(t, sure(fitFiles(t, f, c)), want) })
	}

	// With whole files a batch is a run from each in turn, which fixes the dropout too.
	c.LearnScale, c.Dropout, c.L2, lines = false, 0.2, 2, lines[:1500]
	var parts [2][]string
	for batch := range slices.Chunk(lines, 50) {
		parts[0], parts[1] = append(parts[0], batch[:40]...), append(parts[1], batch[40:]...)
	}
	want = fitted(t, pointSet(lines), c)
	inRanks(2, filesOf(pointsHeader, parts[:]...), func(_ int, f mlp.Files) { wantSameWeights(t, sure(fitFiles(t, f, c)), want) })
}

func TestRanksAgreeThoughShardsLackClassesOrRows(t *testing.T) {
	lines, models := byClass(pointLines(3000)), make([]*mlp.Model, 3)
	c := mlp.Config{Hidden: []int{16}, Batch: 32, Rate: 0.01, Epochs: 5, Reserve: 0.03, Threads: 1}
	inRanks(3, filesOf(pointsHeader, lines[:2700], lines[2700:], nil), func(rank int, f mlp.Files) { models[rank] = sure(fitFiles(t, f, c)) })
	if score := sure(models[0].Evaluate(pointSet(lines))).Score; score < 0.95 || models[0].History().TrainRows != 3000 {
		t.Errorf("the accuracy is %v, from %d rows", score, models[0].History().TrainRows)
	}
	for rank, model := range models {
		if !bytes.Equal(fileOf(model), fileOf(models[0])) {
			t.Errorf("rank %d has another model", rank)
		}
	}
}

func TestRanksStopTogetherAndRefuseToDiffer(t *testing.T) {
	lines := pointLines(2000)
	inRanks(2, filesOf(pointsHeader, lines), func(rank int, f mlp.Files) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c := mlp.Config{Threads: 1}
		if rank == 1 {
			c.Progress = func(mlp.Progress) { cancel() }
		}
		_, err := runToEnd(ctx, sure(corpusTrainer(t, f, c)))
		wantErrorSaying(t, err, "canceled")
		_, err = fitFiles(t, f, mlp.Config{Epochs: 1 + rank})
		wantErrorSaying(t, err, "rank 1 has other settings")
		f.Names = slices.Repeat(f.Names, 1+rank)
		_, err = fitFiles(t, f, c)
		wantErrorSaying(t, err, "rank 1 has the files")
	})
}

// An unsharedDevice's engines, like a GPU's, cannot take a step together.
type unsharedDevice struct{}

func (unsharedDevice) String() string { return "reference" }

func (unsharedDevice) Name() (string, error) { return "", nil }

func (unsharedDevice) NewEngine(spec engine.Spec) (engine.Engine, error) { return ref.New(spec), nil }

func TestADeviceTrainsFromDiskButNotInACluster(t *testing.T) {
	f, c := filesOf(pointsHeader, pointLines(1500)), mlp.Config{Hidden: []int{4}, Activation: mlp.Tanh, Epochs: 2}
	want := sure(fitFiles(t, f, c))
	c.Device = unsharedDevice{}
	wantSameWeights(t, sure(fitFiles(t, f, c)), want)
	inRanks(2, f, func(_ int, f mlp.Files) {
		_, err := fitFiles(t, f, c)
		wantErrorSaying(t, err, "Device cannot be shared")
	})
}

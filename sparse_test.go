package mlp_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/libsvm"
)

const sparseWidth = 3000

// sparseSample is rows of six entries, whose class says whether the even columns among them outweigh the odd.
type sparseSample struct {
	starts  []int
	indices []int32
	values  []float32
	labels  []int
}

func newSparseSample(seed uint64, rows int) sparseSample {
	s, random := sparseSample{starts: []int{0}}, rand.New(rand.NewPCG(seed, 1))
	for range rows {
		sum := float32(0)
		for _, word := range random.Perm(60)[:6] {
			value := float32(1+random.IntN(8)) / 4
			s.indices, s.values = append(s.indices, int32(sparseWidth-1-49*word)), append(s.values, value)
			sum += value * float32(1-2*(word%2))
		}
		s.starts, s.labels = append(s.starts, len(s.indices)), append(s.labels, 0)
		if sum > 0 {
			s.labels[len(s.labels)-1] = 1
		}
	}
	return s
}

func (s sparseSample) set() *data.Set {
	inputs := sure(data.FromSparse(sparseWidth, s.starts, s.indices, s.values))
	return sure(data.NewSet(inputs, sure(data.FromRows(s.labels, 1)), data.Classify))
}

func (s sparseSample) dense() []float32 {
	rows := make([]float32, len(s.labels)*sparseWidth)
	for row := range s.labels {
		for k := s.starts[row]; k < s.starts[row+1]; k++ {
			rows[row*sparseWidth+int(s.indices[k])] = s.values[k]
		}
	}
	return rows
}

// lines returns the rows as LIBSVM writes them, counting from 1.
func (s sparseSample) lines() (lines []string) {
	for row, label := range s.labels {
		line := fmt.Sprint(label)
		for k := s.starts[row]; k < s.starts[row+1]; k++ {
			line += fmt.Sprintf(" %d:%v", s.indices[k]+1, s.values[k])
		}
		lines = append(lines, line+"\n")
	}
	return lines
}

func libsvmTable(lines []string, options data.Options) *data.Table {
	return sure(libsvm.Read(strings.NewReader(strings.Join(lines, "")), "rows.svm", options))
}

func libsvmFiles(parts ...[]string) mlp.Files {
	f := filesOf("", parts...)
	names := f.Names
	f.Read = func(name string, o data.Options) iter.Seq2[*data.Table, error] {
		reader := libsvm.NewReader(strings.NewReader(strings.Join(parts[slices.Index(names, name)], "")), name, o)
		return func(yield func(*data.Table, error) bool) {
			for {
				if table, err := reader.Next(70); errors.Is(err, io.EOF) || !yield(table, err) || err != nil {
					return
				}
			}
		}
	}
	return f
}

func valuesOf(t *testing.T, m *mlp.Model, table *data.Table) (values []float64) {
	t.Helper()
	predictions, _, err := m.PredictTable(table)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range predictions {
		values = append(values, p.Values[0])
	}
	return values
}

func TestSparseRowsAreLearnedWithNoSettings(t *testing.T) {
	set := newSparseSample(1, 1500).set()
	m := sure(mlp.Load(bytes.NewReader(fileOf(fitted(t, set, mlp.Auto(set))))))
	if inputs := len(m.Layers()[0].Weights); inputs != 60 || len(m.Columns()) != sparseWidth {
		t.Errorf("the first layer has %d inputs for %d columns; want one for each of the 60 in use", inputs, len(m.Columns()))
	}
	if score := sure(m.Score(newSparseSample(2, 500).set())).Score; score < 0.93 {
		t.Errorf("the accuracy on new rows is %.3f", score)
	}
}

// With no momentum or decay, the weights of an input that a batch lacks do not move in either.
func TestSparseRowsTrainAsDenseOnesDo(t *testing.T) {
	s := newSparseSample(3, 200)
	c := mlp.Config{Hidden: []int{}, Initializer: mlp.InitZeros, Scale: mlp.ScaleNone, Optimizer: mlp.SGD, Rate: 0.5, Batch: 8, Epochs: 3}
	dense := sure(data.NewClassSet(s.dense(), sparseWidth, s.labels))
	want, got := valuesOf(t, fitted(t, dense, c), dense.Inputs()), valuesOf(t, fitted(t, s.set(), c), s.set().Inputs())
	for row := range want {
		wantNear(t, "a probability", got[row], want[row], 1e-5)
	}
}

func TestASparseModelAnswersAlikeHoweverItsRowsAreGiven(t *testing.T) {
	s, rows := newSparseSample(4, 300), newSparseSample(5, 20)
	m := fitted(t, sure(libsvmTable(s.lines(), data.Options{}).Classes("label")), mlp.Config{Hidden: []int{8}, Ensemble: 2, Epochs: 2})
	want := valuesOf(t, m, libsvmTable(rows.lines(), m.ReadOptions(data.Options{})))
	got := map[string][]float64{
		"a file read by itself": valuesOf(t, m, libsvmTable(append(rows.lines(), "1 0:1 9000000:1\n"), data.Options{})),
		"a sparse table":        valuesOf(t, m, rows.set().Inputs()),
		"a dense table":         valuesOf(t, m, sure(data.FromRows(rows.dense(), sparseWidth))),
	}
	for row, p := range outputsOf(m, rows.dense()...) {
		record := map[string]any{}
		for k := rows.starts[row]; k < rows.starts[row+1]; k++ {
			record[m.Columns()[rows.indices[k]]] = rows.values[k]
		}
		got["numbers"] = append(got["numbers"], float64(p))
		got["records"] = append(got["records"], sure(m.PredictRecord(record)).Values[0])
	}
	for way, values := range got {
		for row := range want {
			wantNear(t, way, values[row], want[row], 1e-6)
		}
	}
	_, _, err := m.PredictTable(sure(data.FromRows(make([]float32, 7), 7)))
	wantErrorSaying(t, err, "there are 7 columns, but the model takes 3000")
	_, err = m.PredictRecord(map[string]any{"age": 3})
	wantErrorSaying(t, err, "none of the model's columns")
}

func TestAFarFeatureCostsLittle(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	set := sure(libsvmTable([]string{"1 1:1 1000000:1\n", "0 2:1\n"}, data.Options{}).Classes("label"))
	m := sure(mlp.Load(bytes.NewReader(fileOf(fitted(t, set, mlp.Auto(set))))))
	score := sure(m.Score(set)).Score
	runtime.ReadMemStats(&after)
	if bytes := after.TotalAlloc - before.TotalAlloc; score != 1 || bytes > 8<<20 {
		t.Errorf("an accuracy of %v took %d bytes", score, bytes)
	}
}

func TestARunOnSparseRowsResumes(t *testing.T) {
	s, c := newSparseSample(6, 300), mlp.Config{Hidden: []int{8}, Ensemble: 2, Holdout: 0.2, Epochs: 4}
	checkpoint := stoppedAfter(t, 2, s.set(), c)
	resumed := trainerOf(t, s.set(), c)
	if err := resumed.Resume(bytes.NewReader(checkpoint)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(fileOf(sure(runToEnd(t.Context(), resumed))), fileOf(fitted(t, s.set(), c))) {
		t.Error("the resumed run gives another model")
	}
	s.values[7] = 0.125
	wantErrorSaying(t, trainerOf(t, s.set(), c).Resume(bytes.NewReader(checkpoint)), "the inputs of the")
}

func TestSparseRowsTrainFromDiskAndOnRanksAsInMemory(t *testing.T) {
	lines := newSparseSample(7, 900).lines()
	lines[850] = "1 2:4 4000:1\n" // features that the sample lacks
	c := mlp.Config{Hidden: []int{8}, InOrder: true, Batch: 60, Epochs: 2}
	want := fitted(t, sure(libsvmTable(lines, data.Options{}).Classes("label")), c)
	wantSameWeights(t, sure(fitFiles(t, libsvmFiles(lines[:500], nil, lines[500:]), c)), want)

	models := make([]*mlp.Model, 3)
	inRanks(len(models), libsvmFiles(lines), func(rank int, f mlp.Files) { models[rank] = sure(fitFiles(t, f, c)) })
	for _, m := range models {
		wantSameWeights(t, m, want)
	}

	c = mlp.Config{Hidden: []int{8}, Rate: 0.02, Batch: 20, Epochs: 10, Reserve: 0.1}
	shuffled := sure(fitFiles(t, libsvmFiles(lines), c))
	rows := libsvmTable(newSparseSample(8, 300).lines(), shuffled.ReadOptions(data.Options{}))
	if score := sure(shuffled.Score(sure(shuffled.Set(rows)))).Score; score < 0.9 {
		t.Errorf("from shuffled windows, the accuracy on new rows is %.3f", score)
	}
}

func TestNarrowLIBSVMOnDiskIsEncodedAsDenseRows(t *testing.T) {
	var lines []string
	for i, x := range normalValues(9, 600) {
		lines = append(lines, fmt.Sprintf("%d %d:%v\n", i%2, 1+i/200, x))
	}
	c := mlp.Config{Hidden: []int{4}, Scale: mlp.ScaleNone, InOrder: true, Batch: 50, Epochs: 2}
	want := fitted(t, sure(libsvmTable(lines, data.Options{}).Classes("label")), c)
	wantSameWeights(t, sure(fitFiles(t, libsvmFiles(lines), c)), want)
}

func TestOddSparseValuesAreNamed(t *testing.T) {
	s := newSparseSample(10, 100)
	m := fitted(t, s.set(), mlp.Config{Hidden: []int{4}, Epochs: 1})
	s.values[6] = float32(math.NaN())
	_, surprises, err := m.PredictTable(s.set().Inputs())
	if notices := surprises.Notices(); err != nil || len(notices) != 1 || !strings.Contains(notices[0], "is missing in 1 row") {
		t.Errorf("got %q, %v", notices, err)
	}
	s.values[6] = float32(math.Inf(1))
	_, _, err = m.PredictTable(s.set().Inputs())
	wantErrorSaying(t, err, "too large")
	_, err = mlp.Fit(t.Context(), s.set(), mlp.Config{Poly: 2})
	wantErrorSaying(t, err, "too many columns for")
	_, err = data.FromSparse(5, []int{0, 1}, []int32{5}, []int{1})
	wantErrorSaying(t, err, "(0, 5), counting from 0, lies outside")
	_, err = data.FromSparse(5, []int{0, 2}, []int32{1}, []int{1})
	wantErrorSaying(t, err, "starts must")
}

package encode_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/testfiles"
	"github.com/mlp/mlp/internal/testtable"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func near(t *testing.T, got []float32, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) <= 1e-6*max(1, math.Abs(b)) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func mentions(t *testing.T, message any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(testtable.Told(message), part) {
			t.Errorf("%v\ndoes not mention %s", testtable.Told(message), part)
		}
	}
}

func read(text string, options data.Options) *data.Table {
	return must(csvfile.Read(strings.NewReader(text), csvfile.Name("t.csv"), csvfile.With(options)))
}

// file is a header and n lines.
func file(header string, n int, line func(i int) string) string {
	lines := []string{header}
	for i := range n {
		lines = append(lines, line(i))
	}
	return strings.Join(lines, "\n")
}

// train fits an encoding to predict a file's last column, and passes it through JSON as a model file does.
func train(text, scale string) (*encode.Inputs, []float32) {
	return trainSet(must(read(text, data.Options{}).Set("")), encode.Options{Scale: scale})
}

func trainSet(set *data.Set, options encode.Options) (*encode.Inputs, []float32) {
	loaded := new(encode.Inputs)
	must(0, json.Unmarshal(must(json.Marshal(must(encode.Fit(set, options)))), loaded))
	must(0, loaded.Validate())
	rows, _, err := loaded.Encode(set.Inputs())
	return loaded, must(rows, err)
}

func arraySet[T data.Number](values []T, width int) *data.Set {
	inputs := must(data.FromRows(values, width))
	return must(data.NewSet(inputs, must(data.FromRows(make([]int, inputs.Rows()), 1)), data.Regress))
}

func TestScalingsEqualScikitLearns(t *testing.T) {
	var recorded map[string][]float64
	must(0, json.Unmarshal(must(os.ReadFile("testdata/scalers.json")), &recorded))
	raw := recorded["none"]
	text := file("a,b,c,y", len(raw)/3, func(i int) string { return fmt.Sprintf("%v,%v,%v,%d", raw[3*i], raw[3*i+1], raw[3*i+2], i%2) })
	var narrow []float32
	for _, x := range raw {
		narrow = append(narrow, float32(x))
	}
	for name, want := range recorded {
		options := encode.Options{Scale: name}
		if name == "cubic" {
			options = encode.Options{Scale: encode.ScaleStandard, Poly: 3}
		}
		for _, set := range []*data.Set{arraySet(raw, 3), must(read(text, data.Options{}).Set(""))} {
			inputs, rows := trainSet(set, options)
			near(t, rows, want...)
			clear(rows)
			equal(t, testing.AllocsPerRun(1, func() { must(0, inputs.EncodeNumbers(rows, narrow)) }), 0)
			near(t, rows, want...)
		}
	}
}

func TestMissingNumbersAreImputedAndMarked(t *testing.T) {
	inputs, rows := train("x,y\n1,a\nNA,b\n?,a\n3,b", encode.ScaleNone)
	near(t, rows, 1, 0, 2, 1, 2, 1, 3, 0)
	must(0, inputs.EncodeNumbers(rows[:2], []float32{float32(math.NaN())}))
	near(t, rows[:2], 2, 1)
}

func TestMissingIsACategoryOfItsOwn(t *testing.T) {
	inputs, rows := train("x,y\nEU,1\nNA,0\n,1", encode.ScaleStandard)
	equal(t, inputs.Columns[0].Categories, []string{"", "EU", "NA"})
	near(t, rows, 0, 1, 0, 0, 0, 1, 1, 0, 0)
}

func TestConsecutiveUnixTimesStayDistinct(t *testing.T) {
	for _, scale := range encode.Scales {
		inputs, rows := train(file("t,n,y", 60, func(i int) string { return fmt.Sprintf("%d,%d,%d", 1_700_000_000+i, i%5, i%2) }), scale)
		seen := make(map[float32]bool)
		for row := range slices.Chunk(rows, inputs.Width()) {
			seen[row[0]] = true
		}
		if len(seen) != 60 {
			t.Errorf("--scale %s leaves %d values", scale, len(seen))
		}
	}
}

func TestDatesGiveCalendarFeatures(t *testing.T) {
	// 1 January 1970, a week later, and half a week after that.
	inputs, rows := train("d,y\n1970-01-01,a\n1970-01-08,b\n1970-01-11 12:00,a", encode.ScaleMinMax)
	equal(t, inputs.Width(), 9)
	near(t, rows[:9], 0, 0, 1, 0, 1, 0, 1, 0, 1)
	near(t, rows[9:11], 7/10.5, math.Sin(2*math.Pi*7/365.2425))
	near(t, rows[14:18], 0, 1, 0, 1)
	near(t, rows[23:], 0, -1, 0, -1)
}

func TestRareCategoriesArePooled(t *testing.T) {
	inputs, rows := train(file("postcode,y", 45_000, func(i int) string {
		if i < 5000 {
			return fmt.Sprintf("COMMON%d,%d", i%3, i%2)
		}
		return fmt.Sprintf("P%d,%d", i, i%2)
	}), encode.ScaleRamps)
	equal(t, inputs.Columns[0].Categories, []string{"COMMON0", "COMMON1", "COMMON2"})
	near(t, rows[4*4999:4*5001], 0, 1, 0, 0, 0, 0, 0, 1)
	mentions(t, inputs.Notices(), "postcode", "pooled")
}

func TestRampsLieBetweenQuantilesAndAreCentred(t *testing.T) {
	inputs, rows := trainSet(arraySet([]int{0, 1, 2, 6, 10}, 1), encode.Options{Scale: encode.ScaleRamps, Ramps: 2})
	equal(t, inputs.Columns[0].Knots, []float64{0, 2, 10})
	near(t, rows[4:6], (0.5-0.7)/2, (0-0.3)/2)
	near(t, rows[10:12], (1-0.7)/2, (0.5-0.3)/2)
	tied, _ := trainSet(arraySet(append(make([]int, 50), 1, 5, 9), 1), encode.Options{Scale: encode.ScaleRamps})
	equal(t, tied.Columns[0].Knots, []float64{0, 1, 5, 9})
	equal(t, tied.Columns[0].Factor, 1/4.5)
	binary, _ := trainSet(arraySet([]int{0, 1, 1, 0}, 1), encode.Options{Scale: encode.ScaleRamps})
	equal(t, binary.Width(), 1)
}

func noise(n int) []float32 {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func TestWideTablesGetFewerRamps(t *testing.T) {
	for width, want := range map[int]int{10: 170, 256: 256 * 5, 2000: 2000} {
		equal(t, must(encode.Fit(arraySet(noise(50*width), width), encode.Options{Scale: encode.ScaleRamps})).Width(), want)
	}
}

func TestWhatCannotBeTrainedOnSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n":                          "no rows",
		"x,y\n1,a\n2,a":                  `only one class, "a"`,
		"y\na\nb":                        "no usable column",
		"id,k,y\n7,1,a\n8,1,b\n9,1,a":    `no usable column, as all are left out: column "id"`,
		"x,y\n1,a\n1e300,b":              "t.csv:3",
		"x,y\n1.5,a\n2,b\n3,a\nP,b":      `t.csv:5: column "x" holds "P"`,
		"x,y\n01/02/2024,a\n3/4/2024,b":  "--dates",
		"x;y\n1;1,234\n2;2,345\n3;3,456": "--decimal",
	} {
		set, err := read(text, data.Options{}).Set("")
		if err == nil {
			_, err = encode.FitTarget(set, encode.TargetOptions{Standardise: true})
		}
		if err == nil {
			_, err = encode.Fit(set, encode.Options{})
		}
		mentions(t, err, "t.csv", want)
	}
	_, err := encode.Fit(arraySet(noise(200), 100), encode.Options{Poly: 40})
	mentions(t, err, "1,000,000", "--poly")
	_, err = encode.Fit(arraySet([]float64{1, math.Inf(1)}, 1), encode.Options{})
	mentions(t, err, "row 2", "+Inf")
}

func TestAFoldIsFittedOnItsOwnRows(t *testing.T) {
	set := must(read("x,c,y\n1,a,0\n3,b,1\n100,c,0", data.Options{}).Set(""))
	_, rows := trainSet(set.Subset([]int{1, 0}), encode.Options{Scale: encode.ScaleStandard})
	near(t, rows, 1, 0, 1, -1, 1, 0)
}

func TestArraysAreNotCopiedNeedlessly(t *testing.T) {
	values := noise(40)
	inputs, rows := trainSet(arraySet(values, 4), encode.Options{})
	equal(t, inputs.IsIdentity() && &rows[0] == &values[0], true)

	pixels := make([]uint8, 20_000*100)
	set := arraySet(pixels, 100)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	trainSet(set, encode.Options{Scale: encode.ScaleShared})
	runtime.ReadMemStats(&after)
	if extra := int(after.TotalAlloc-before.TotalAlloc) - 4*len(pixels); extra > len(pixels) {
		t.Errorf("%d bytes beyond the result", extra)
	}
}

func TestPixelsAreToldFromOtherNumbers(t *testing.T) {
	values := noise(200 * 100)
	equal(t, encode.LooksLikePixels(arraySet(values, 100).Inputs()), false)
	blurred, oneHot := make([]float32, len(values)), make([]float32, len(values))
	for i := 1; i < len(values); i++ {
		blurred[i], oneHot[i/100*100+i/100%100] = min(1, max(0, 0.8*blurred[i-1]+values[i]/3)), 1
	}
	equal(t, encode.LooksLikePixels(arraySet(blurred, 100).Inputs()), true)
	equal(t, encode.LooksLikePixels(arraySet(blurred, 20).Inputs()), false)
	equal(t, encode.LooksLikePixels(arraySet(oneHot, 100).Inputs()), false)
	text := file("", 200, func(i int) string { return strings.Trim(fmt.Sprint(blurred[100*i:100*i+100]), "[]") })
	equal(t, encode.LooksLikePixels(must(read(text, data.Options{}).Set("")).Inputs()), true)
	forest := string(must(os.ReadFile(testfiles.Path(t, "tables/covertype_kaggle_train.csv"))))
	equal(t, encode.LooksLikePixels(must(read(forest, data.Options{}).Set("")).Inputs()), false)
}

func TestAffineFoldsOrNamesTheStep(t *testing.T) {
	inputs, _ := train("x,y\n1,a\n5,b", encode.ScaleStandard)
	scale, offset, err := inputs.Affine()
	equal(t, [][]float64{must(scale, err), offset}, [][]float64{{0.5}, {-1.5}})
	for text, want := range map[string]string{
		"x,y\nu,a\nv,b":                   `one-hot encoding of column "x"`,
		"x,y\n1,a\n,b":                    "was-missing",
		"x,y\n2024-01-01,a\n2024-01-02,b": "calendar",
		"x,y\n1,a\n2,b":                   "clipping",
		"x,y\n1,a\n2,b\n4,a":              "ramps",
	} {
		inputs, _ := train(text, encode.ScaleRamps)
		_, _, err := inputs.Affine()
		mentions(t, err, want)
	}
}

func TestADamagedEncodingIsRefused(t *testing.T) {
	for name, damage := range map[string]func(*encode.Inputs){
		"no columns": func(in *encode.Inputs) { in.Columns = nil },
		"kind":       func(in *encode.Inputs) { in.Columns[0].Format.Kind = "flag" },
		"knots":      func(in *encode.Inputs) { in.Columns[0].Knots = in.Columns[0].Knots[1:] },
		"flat ramp":  func(in *encode.Inputs) { in.Columns[0].Knots[1] = in.Columns[0].Knots[0] },
		"period":     func(in *encode.Inputs) { in.Columns[0].Periods = []float64{0} },
		"factor":     func(in *encode.Inputs) { in.Columns[0].Factor = math.NaN() },
		"index":      func(in *encode.Inputs) { in.Columns[1].Index = 2 },
		"categories": func(in *encode.Inputs) { in.Columns[1].Categories = nil },
		"poly":       func(in *encode.Inputs) { in.Poly = 1 << 30 },
		"image":      func(in *encode.Inputs) { in.Image = &data.Image{Height: 3, Width: 3} },
	} {
		inputs, _ := train("x,c,y\n1,u,a\n2,v,b\n4,u,a", encode.ScaleRamps)
		if damage(inputs); inputs.Validate() == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

package serve

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

// series returns how many of a server's series start with a prefix, and their sum.
func (s site) series(prefix string) (count int, total float64) {
	for line := range strings.Lines(s.get("/metrics").expect(s.t, 200).body) {
		if fields := strings.Fields(line); strings.HasPrefix(line, prefix) {
			count, total = count+1, total+sure(strconv.ParseFloat(fields[len(fields)-1], 64))
		}
	}
	return count, total
}

// logistic has the logit x for its second class.
func logistic(classes ...string) *mlp.Model {
	return sure(mlp.NewModel(mlp.Weights{Classes: classes, Layers: []mlp.Layer{{Weights: [][]float32{{1}}}}}))
}

func TestMetricsCountClassesAndScores(t *testing.T) {
	s := host(t, serverOf(t, Options{}, logistic("no", "yes")))
	s.get("/metrics").expect(t, 200, `mlp_predicted_classes_total{class="yes",model="m"} 0`)
	s.post("/predict", "[[-5], [-1], [1]]").expect(t, 200) // σ is 0.0067, 0.27 and 0.73
	s.post("/predict", "[[9], [3e39]]").expect(t, 400)
	s.post("/v2/models/m/infer", `{"outputs": [{"name": "label"}], `+inputs(input("input", "FP32", "[1,1]", `"data": [-1]`))[1:]).
		expect(t, 200)
	s.get("/metrics").expect(t, 200, `{class="no",model="m"} 3`+"\n", `{class="yes",model="m"} 1`+"\n",
		`score_bucket{model="m",le="0.001"} 0`, `le="0.01"} 1`, `le="0.2"} 1`, `le="0.3"} 3`, `le="0.7"} 3`, `le="0.8"} 4`)
}

func TestMetricsCountLabelsValuesAndSurprises(t *testing.T) {
	s := host(t, newServer(Options{}))
	for _, name := range []string{"class", "tags", "pair", "scores"} {
		s.post("/models/"+name+"/predict", cellsCSV, asCSV).expect(t, 200)
	}
	s.post("/models/class/predict", cellsJSON[2]).expect(t, 200)
	s.post("/models/sum/predict", "[[1,2],[-3,0]]").expect(t, 200)
	big := 0
	for _, p := range fromFile(models()["tags"], cellsCSV) {
		if slices.Contains(p.Labels, "big") {
			big++
		}
	}
	r := s.get("/metrics").expect(t, 200, fmt.Sprintf(`{class="big",model="tags"} %d`+"\n", big),
		`mlp_surprises_total{column="city",kind="unseen",model="class"} 2`,
		`mlp_surprises_total{column="size",kind="drift",model="class"} 2`,
		`mlp_surprises_total{column="seen at",kind="missing",model="pair"} 1`,
		`mlp_prediction_score_count{model="scores"} 5`, `mlp_prediction_value_count{model="pair",target="rank"} 5`,
		`mlp_prediction_value_sum{model="sum",target="1"} 18`, `value_bucket{model="sum",target="1",le="10"} 1`)
	if strings.Contains(r.body, "Paris") {
		t.Error("a cell is among the labels")
	}
}

func TestValueBucketsAreRoundAndCoverTheTarget(t *testing.T) {
	for _, c := range []struct{ mean, deviation, first, second, last float64 }{
		{290, 5, 266, 268, 314}, {0.31, 0.3, -0.9, -0.8, 1.5}, {207_000, 115_000, -400_000, -350_000, 800_000},
		{0, 1, -1e9, -1e8, 1e9},
	} {
		if b := valueBuckets(c.mean, c.deviation); b[0] != c.first || b[1] != c.second || b[len(b)-1] != c.last {
			t.Errorf("%v ± %v has the buckets %v", c.mean, c.deviation, b)
		}
	}
	for _, scaling := range [][2]float64{{1e30, 1}, {-1e300, 1e-90}, {5, -1}, {0, 1e300}} {
		if b := valueBuckets(scaling[0], scaling[1]); !slices.IsSorted(b) || len(slices.Compact(slices.Clone(b))) != len(b) {
			t.Errorf("%v has the buckets %v", scaling, b)
		}
	}
}

func TestSeriesAreBoundedAndLoseNoCount(t *testing.T) {
	const n = 3 * mostNames
	identity, long := make([][]float32, n), strings.Repeat("é", 1000)
	var classes, rows []string
	for i := range identity {
		identity[i] = make([]float32, n)
		identity[i][i], classes = 1, append(classes, fmt.Sprint(i, long))
		rows = append(rows, "["+strings.Repeat("null,", i)+"1"+strings.Repeat(",0", n-1-i)+"]")
	}
	server := serverOf(t, Options{}, sure(mlp.NewModel(mlp.Weights{Classes: classes, Layers: []mlp.Layer{{Weights: identity}}})))
	s := host(t, server)
	tensor := input("input", "FP32", fmt.Sprintf("[%d,%d]", n, n), `"data": [`+strings.Join(rows, ",")+`]`)
	s.post("/v2/models/m/infer", `{"outputs": [{"name": "label"}], `+inputs(tensor)[1:]).expect(t, 200)
	if count, total := s.series("mlp_predicted_classes_total"); count != mostNames+1 || total != n {
		t.Errorf("%d series count %v classes", count, total)
	}
	if count, total := s.series("mlp_surprises_total"); count != mostNames+1 || total != n*(n-1)/2 {
		t.Errorf("%d series count %v surprises", count, total)
	}
	if r := s.get("/metrics").expect(t, 200, `{class="(other)",model="m"} 200`); strings.Contains(r.body, long) {
		t.Error("a long name is a label as it is")
	}

	must(t, server.SetModel("m", sure(mlp.NewModel(mlp.Weights{Task: data.Regress, Layers: []mlp.Layer{{Weights: identity}}}))))
	if count, _ := s.series("mlp_prediction_value_count"); count != mostTargets {
		t.Errorf("%d targets have histograms", count)
	}
}

func TestReloadsKeepCountsThatStillHoldAndNoOthers(t *testing.T) {
	server := serverOf(t, Options{}, logistic("no", "yes"))
	s := host(t, server)
	s.post("/predict", "[[null], [1]]").expect(t, 200)
	must(t, server.SetModel("m", logistic("no", "yes")))
	s.get("/metrics").expect(t, 200, `{class="yes",model="m"} 1`, `kind="missing",model="m"} 1`)
	before, _ := s.series("mlp_")
	for i := range 50 {
		must(t, server.SetModel("m", logistic(fmt.Sprint("no", i), fmt.Sprint("yes", i))))
		s.post("/predict", "[[null], [1]]").expect(t, 200)
	}
	if after, _ := s.series("mlp_"); after != before {
		t.Errorf("%d series have become %d", before, after)
	}

	for _, c := range []struct {
		low, high string
		counted   float64
	}{{"100", "200", 1}, {"110", "190", 2}, {"100000", "200000", 1}} {
		must(t, server.SetModel("m", fitted(t, data.Regress, mlp.Config{}, "x,y", "5,"+c.low, "7,"+c.high)))
		s.post("/predict", "[[6]]").expect(t, 200)
		if _, total := s.series("mlp_prediction_value_count"); total != c.counted {
			t.Errorf("with targets from %s to %s the histogram has %v values, not %v", c.low, c.high, total, c.counted)
		}
	}
}

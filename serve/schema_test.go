package serve

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
)

// fitted learns the last column of a few rows.
func fitted(t *testing.T, task data.Task, c mlp.Config, header string, rows ...string) *mlp.Model {
	table := sure(csvfile.Read(strings.NewReader(header + "\n" + strings.Repeat(strings.Join(rows, "\n")+"\n", 2))))
	c.Hidden, c.Epochs, c.Threads = []int{2}, 1, 1
	return sure(mlp.Fit(t.Context(), sure(table.Set(task, table.Names()[table.Width()-1])), c))
}

func TestAChangeOfSchemaIsWarnedOfOrRefused(t *testing.T) {
	classifier := func(header string, rows ...string) *mlp.Model {
		return fitted(t, data.Classify, mlp.Config{}, header, rows...)
	}
	first := classifier("a,b,y", "5,x,1", "7,z,2")
	for change, next := range map[string]*mlp.Model{
		``: classifier("a,b,y", "50,x,1", "70,w,2"),
		`it drops 1 column: "b"; it adds 1 column: "c"`:  classifier("a,c,y", "5,x,1", "7,z,2"),
		`its 2 columns change their order, to "b", "a"`:  classifier("b,a,y", "x,5,1", "z,7,2"),
		`column "b" changes from category to number`:     classifier("a,b,y", "5,3,1", "7,4,2"),
		`it adds 1 class: "3"`:                           classifier("a,b,y", "5,x,1", "7,z,2", "8,z,3"),
		`it drops 1 target: "y"; it adds 1 target: "y2"`: classifier("a,b,y2", "5,x,1", "7,z,2"),
		`answers lose their probabilities`: fitted(t, data.Classify, mlp.Config{Loss: mlp.SquaredLoss},
			"a,b,y", "5,x,1", "7,z,2"),
		`the task changes from classify to regress; it drops 2 classes: "1", "2"`: fitted(t, data.Regress, mlp.Config{},
			"a,b,y", "5,x,1", "7,z,2"),
	} {
		logger, log := logged()
		server := serverOf(t, Options{Logger: logger}, first)
		must(t, server.SetModel("m", next))
		warned := ""
		for line := range strings.Lines(log.String()) {
			if entry := (reply{body: line}).object(); entry["level"] == "WARN" {
				warned += entry["changes"].(string)
			}
		}
		digest := sure(newServed("m", next)).digest
		if host(t, server).get("/models").expect(t, 200, digest); warned != change {
			t.Errorf("the warning is %q, not %q", warned, change)
		}

		locked := serverOf(t, Options{LockSchema: true}, first)
		err := locked.SetModel("m", next)
		if change != "" {
			digest = sure(newServed("m", first)).digest
		}
		if (err == nil) != (change == "") || err != nil && !strings.Contains(err.Error(), change) {
			t.Errorf("with the schema locked, %q gives %v", change, err)
		}
		host(t, locked).get("/metrics").expect(t, 200, digest)
		must(t, locked.SetModel("other", next)) // as the error advises
	}
}

func TestClassesInAnotherOrderAreAnotherSchema(t *testing.T) {
	err := serverOf(t, Options{LockSchema: true}, logistic("a", "b")).SetModel("m", logistic("b", "a"))
	if err == nil || !strings.Contains(err.Error(), "2 classes change their order") {
		t.Errorf("got %v", err)
	}
}

func TestAWatchGoesOnAfterAFileOfAnotherSchema(t *testing.T) {
	logger, log := logged()
	server, path := New(Options{Logger: logger, LockSchema: true}), filepath.Join(t.TempDir(), "m.mlp")
	replace := func(model *mlp.Model) {
		must(t, os.WriteFile(path+".new", saved(model), 0o600))
		must(t, os.Rename(path+".new", path))
	}
	replace(sum(0))
	must(t, server.Watch(t.Context(), "m", path))
	if server.SetModel("m", wide(3, 2)) == nil {
		t.Error("SetModel took another schema")
	}
	s := host(t, server)
	replace(wide(3, 2))
	eventually(t, "the refusal was logged", func() bool { return strings.Contains(log.String(), "schema is locked") })
	s.post("/predict", oneRow).expect(t, 200, ":21}")
	s.get("/metrics").expect(t, 200, `result="refused"} 1`, `result="failed"} 0`)
	replace(sum(100))
	eventually(t, "a file that fits was served", func() bool { return strings.Contains(s.post("/predict", oneRow).body, ":121}") })
}

package datafile

import (
	"strings"
	"testing"
)

func TestAPresetsEnsembleShrinksToTheMemory(t *testing.T) {
	for memory, shrinks := range map[int64]bool{1 << 20: true, 2 << 30: false} {
		rows, err := Open(t.Context(), []string{"example:iris"}, Options{Memory: memory}, nil)
		if err != nil {
			t.Fatal(err)
		}
		c, err := rows.Preset("auto")
		told := strings.Contains(strings.Join(rows.Notices(), "\n"), "has room for only one of")
		if err != nil || (c.Ensemble == 1) != shrinks || told != shrinks {
			t.Errorf("%d bytes gave %d networks, %q and %v", memory, c.Ensemble, rows.Notices(), err)
		}
	}
}

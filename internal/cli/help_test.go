package cli

import (
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

func TestBriefHelpFitsAScreenAndLeadsToEveryFlag(t *testing.T) {
	for _, cmd := range (&app{}).root().Commands() {
		brief, whole := mlpOK(t, cmd.Name(), "--help"), mlpOK(t, "help", cmd.Name())
		if lines := strings.Count(brief, "\n"); lines > screenLines {
			t.Errorf("%s --help has %d lines; choose its everydayFlags:\n%s", cmd.Name(), lines, brief)
		}
		if brief != whole && !strings.Contains(brief, "'mlp help "+cmd.Name()+"'") {
			t.Errorf("%s --help does not say where the rest is", cmd.Name())
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if form, _ := describeFlag(f); !strings.Contains(whole, "\n  "+form+" ") {
				t.Errorf("mlp help %s lacks --%s", cmd.Name(), f.Name)
			}
		})
	}
	if flags := strings.Count(mlpOK(t, "train", "-h"), "\n  -"); flags < 10 || flags > 12 {
		t.Errorf("train -h shows %d flags, not about a dozen", flags)
	}
	if !strings.Contains(mlpOK(t, "plot", "--help"), "boundary MODEL DATA") {
		t.Error("plot --help has no room for the kinds of picture")
	}
}

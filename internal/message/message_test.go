package message_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"testing"

	"github.com/mlp/mlp/internal/message"
)

func badCell() *message.Message {
	return message.New("%s holds %s", message.Column("zip"), message.Quote("P")).At(message.Place{File: "in/sales.csv", Line: 7}).
		Advise("fix the cell").Advise("pass %v or %v", message.Missing.To("P"), message.Type.To("zip", "category"))
}

func TestEachSurfaceWordsAMessageInItsOwnTerms(t *testing.T) {
	const start = `sales.csv:7: column "zip" holds "P"; fix the cell`
	page := message.Page.WithFiles(path.Base)
	for want, surface := range map[string]message.Surface{
		"in/" + start + ", or pass --missing P or --type zip=category":                         message.Command,
		"in/" + start + `, or pass Options.Missing = "P" or Options.Types["zip"] = "category"`: message.Library,
		start: page,
	} {
		if got := surface.Word(badCell()); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAWrappedMessageIsStillWordedByTheSurface(t *testing.T) {
	inner := message.Command.Word(badCell())
	for want, err := range map[string]error{
		"fold 2: " + inner:  fmt.Errorf("fold 2: %w", badCell()),
		"first\n" + inner:   errors.Join(errors.New("first"), badCell()),
		"--valid: " + inner: message.New("%v: %v", message.Valid, fmt.Errorf("%w", badCell())),
	} {
		if got := message.Command.Word(err); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if !errors.Is(message.New("%v", fs.ErrNotExist).In("a.csv"), fs.ErrNotExist) {
		t.Error("an error among the arguments is not wrapped")
	}
}

func TestAShellReadsBackTheValueThatIsAdvised(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no POSIX shell")
	}
	for _, value := range []string{"P", "n/a", "two words", "$5", "it's $5", "a`b", `say "no"`, `\N`, "ü?", "*"} {
		flag := message.Command.Setting(message.Missing.To(value))
		out, err := exec.CommandContext(t.Context(), "sh", "-c", "printf '%s|' "+flag).Output()
		if want := "--missing|" + value + "|"; err != nil || string(out) != want {
			t.Errorf("%s is read as %q, not %q (%v)", flag, out, want, err)
		}
	}
}

package kernel

import (
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestNEONWordsDisassembleToTheirComments(t *testing.T) {
	objdump, err := exec.LookPath("aarch64-linux-gnu-objdump")
	if err != nil {
		t.Skip("aarch64-linux-gnu-objdump is not installed")
	}
	source, err := os.ReadFile("neon_arm64.s")
	if err != nil {
		t.Fatal(err)
	}
	var code []byte
	words := regexp.MustCompile(`WORD \$(\w+) // (.*)`).FindAllStringSubmatch(string(source), -1)
	for _, word := range words {
		n, _ := strconv.ParseUint(word[1], 0, 32)
		code = binary.LittleEndian.AppendUint32(code, uint32(n))
	}
	file := filepath.Join(t.TempDir(), "words")
	if err := os.WriteFile(file, code, 0o600); err != nil {
		t.Fatal(err)
	}
	listing, err := exec.CommandContext(t.Context(), objdump, "-D", "-b", "binary", "-m", "aarch64", file).Output()
	if err != nil {
		t.Fatal(err)
	}
	lines := regexp.MustCompile(`(?m)^ *\w+:\t\w{8} \t(.*)$`).FindAllStringSubmatch(string(listing), -1)
	if len(words) == 0 || len(lines) != len(words) {
		t.Fatalf("%d words give %d instructions", len(words), len(lines))
	}
	for i, word := range words {
		if got, want := strings.ReplaceAll(lines[i][1], "\t", " "), strings.Replace(word[2], ", #0]", "]", 1); got != want {
			t.Fatalf("%s is %q, not %q", word[1], got, want)
		}
	}
}

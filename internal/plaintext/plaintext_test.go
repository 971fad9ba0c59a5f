package plaintext

import (
	"encoding/xml"
	"strings"
	"testing"
	"unicode"
)

func TestTerminalLeavesOrdinaryTextAlone(t *testing.T) {
	for _, s := range []string{"", "Adélie", `C:\new "x"`, "猫\u3000犬", "می\u200cخواهم", "שלום\u200f", "👩\u200d🔬", "a\u00a0b", "\ufffd"} {
		if got := Terminal(s); got != s {
			t.Errorf("Terminal(%q) = %q", s, got)
		}
	}
}

func TestTerminalShowsCodesAsEscapes(t *testing.T) {
	for in, want := range map[string]string{
		"\x1b[31mred":    `\x1b[31mred`,
		"a\r\n\tb":       `a\r\n\tb`,
		"\x00\x7f\u009b": `\x00\x7f\u009b`,
		"é\u202etxt.exe": `é\u202etxt.exe`,
		"\u2066x\u2069":  `\u2066x\u2069`,
		"caf\xe9 \"x\"":  `caf\xe9 "x"`,
	} {
		if got := Terminal(in); got != want {
			t.Errorf("Terminal(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestEveryCharacterComesOutValidInXML(t *testing.T) {
	var all strings.Builder
	for r := range rune(unicode.MaxRune + 1) {
		if !strings.ContainsRune("<&", r) {
			all.WriteRune(r)
		}
	}
	var text string
	if err := xml.Unmarshal([]byte("<a>"+Terminal(all.String())+"</a>"), &text); err != nil {
		t.Error(err)
	}
}

func TestCellNeutralisesFormulas(t *testing.T) {
	for _, s := range []string{"=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", " \r\n=1", "\x00=1", "＝1", "-inf", "-1e", "-1\n+A1", "--1"} {
		if got := Cell(s); got != "'"+s {
			t.Errorf("Cell(%q) = %q", s, got)
		}
	}
}

func TestCellLeavesNumbersAndWordsAlone(t *testing.T) {
	for _, s := range []string{"", " ", "-1", "+1", "-1.5e-3", "-.5", "-1,5", " -2 ", "-", "+", "a=b", "<=50K", "'quoted", "9007199254740993"} {
		if got := Cell(s); got != s {
			t.Errorf("Cell(%q) = %q", s, got)
		}
	}
}

package plaintext

import "testing"

func TestANumberKeepsEightDigitsOrItsWholePart(t *testing.T) {
	for x, want := range map[float64]string{1.0 / 3: "0.33333333", -2: "-2", 1e-9: "1e-09", 1700000059.25: "1700000059.25", 1e20: "1e+20"} {
		if got := string(AppendNumber([]byte("p="), x)); got != "p="+want {
			t.Errorf("%v is written as %s, not %s", x, got, want)
		}
	}
}

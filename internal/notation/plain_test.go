package notation

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// checkScan holds ScanPlain to strconv, bit for bit.
func checkScan(t *testing.T, text string) bool {
	t.Helper()
	got, _, ok := ScanPlain([]byte(text))
	if !ok {
		return false
	}
	want, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || math.Float64bits(got) != math.Float64bits(want) {
		t.Fatalf("%q scans as %v; strconv gives %v, %v", text, got, want, err)
	}
	return true
}

func TestScannedNumbersAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200_000 {
		x := random.NormFloat64() * math.Pow10(random.IntN(24)-12)
		for _, style := range []byte("fe") {
			if text := strconv.FormatFloat(x, style, random.IntN(24), 64); !checkScan(t, text) {
				t.Fatalf("%q is refused", text)
			}
		}
	}
	// Halfway between two float64 values, and just to either side.
	for _, text := range []string{"9.007199254740993e+15", "9.007199254740993001e+15", "9.007199254740994999e+15", "9.007199254740995e+15"} {
		if !checkScan(t, text) {
			t.Errorf("%q is refused", text)
		}
	}
}

func FuzzScanAgreesWithStrconv(f *testing.F) {
	for _, seed := range []string{"-0.0", "1e", "1e+", "1.5e-400", "1,25", "0.00000000000000000001234", "1.12345678/", "9e+999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkScan(t, text) })
}

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]float64{
		"+5": 5, ".5": .5, "5.": 5, "1e3": 1000, "1,234.5": 1234.5, "12,34,567": 1234567, "1 234": 1234, "1'234.5": 1234.5,
		"$12": 12, "-$12": -12, "12 €": 12, "(12)": -12, "12-": -12, "−3": -3, "25%": .25, "３９．５": 39.5,
	} {
		if got, ok := ParseNumber(text, Point); !ok || got != want {
			t.Errorf("%q is %v, %v; want %v", text, got, ok, want)
		}
	}
	if got, ok := ParseNumber("1.234,5", Comma); !ok || got != 1234.5 {
		t.Errorf("1.234,5 is %v, %v", got, ok)
	}
	for _, text := range []string{"", ".", "-", "0x1p4", "1_000", "inf", "NaN", "1e", "e5", "1e999", "1,23", "0,123", "1.2.3", "1-2", "--1", "1 2"} {
		if got, ok := ParseNumber(text, Point); ok {
			t.Errorf("%q is taken as %v", text, got)
		}
	}
}

func TestDatesInTheUsualSpellings(t *testing.T) {
	const midnight = 1706659200 // date -u -d 2024-01-31 +%s
	for text, clock := range map[string]float64{
		"2024-01-31": 0, "2024/1/31": 0, "31/01/2024": 0, "31.01.2024": 0, "31-01-24": 0, "31 Jan 2024": 0, "31-JAN-24": 0,
		"January 31st, 2024": 0, "Wed, 31 Jan 2024 01:00:00 GMT": 3600, "2024年1月31日": 0,
		"31.01.2024, 10:30:15": 37815, "2024-01-31T10:30:15.5Z": 37815.5, "2024-01-31 12:00:00+02:00": 36000, "31/1/2024 12:05 AM": 300, "31/1/2024 1:00 pm": 46800,
	} {
		if got, ok := ParseDate(text, DayFirst); !ok || got != midnight+clock {
			t.Errorf("%q is %v, %v; want %v", text, got, ok, midnight+clock)
		}
	}
	for _, text := range []string{"2023-02-29", "2024-13-01", "1.2.10", "10:30:00", "12 11 2024", "555-12-3456", "2024-01-31 25:00", "May"} {
		if IsDate(text) {
			t.Errorf("%q is taken as a date", text)
		}
	}
}

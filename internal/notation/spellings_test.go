package notation

import (
	"math"
	"testing"
	"time"
)

func TestAccountantsNumbers(t *testing.T) {
	for text, want := range map[string]float64{
		"$ (13,600.90)": -13600.9, "($13,600.90)": -13600.9, "(7.5) €": -7.5, "£( 7.5 )": -7.5, "-$7": -7, "$ -7": -7,
		"(12.5)%": -0.125, "(12.5%)": -0.125, "$ -": 0, "$-": 0, "- €": 0, "£ –": 0,
	} {
		if got, ok := ParseNumber(text, Point); !ok || got != want {
			t.Errorf("%q is %v, %v", text, got, ok)
		}
	}
	for _, text := range []string{"-", "$", "$$", "()", "(1", "1 (2)", "(1) 2", "(555) 123"} {
		if IsNumber(text) {
			t.Errorf("%q is a number", text)
		}
	}
}

func TestFailedFormulasAreMissing(t *testing.T) {
	for text, want := range map[string]bool{
		"#N/A": true, "#DIV/0!": true, "#SPILL!": true, "#NAME?": true, "#GETTING_DATA": true, "#WERT!": true,
		"#¡VALOR!": true, "#NV": true, "#####": true, "Err:502": true, "#1": false, "#FFAA00": false, "Error": false,
	} {
		if MeansMissing(text) != want {
			t.Errorf("%q is missing: %v", text, !want)
		}
	}
}

func TestTimesAreDays(t *testing.T) {
	for text, want := range map[string]string{
		"19:03": "19h3m", "7:03 PM": "19h3m", "7:03\u202fp.m.": "19h3m", "12:10 am": "10m", "7pm": "19h", "19h03": "19h3m",
		"19:03:20.5": "19h3m20.5s", "1:19.7": "1m19.7s", "1:19,7": "1m19.7s", "125:00:00": "125h", "-0:30": "-30m",
		"2 days 01:30:00": "49h30m", "1 day, 2:03:04": "26h3m4s", "-1 days +23:00:00": "-1h", "1.02:03:04": "26h3m4s",
		"1h30m": "90m", "2 hr 5 min": "125m", "1 hour, 1.5 seconds": "1h1.5s", "PT1H30M": "90m", "P1DT2H": "26h",
		"09:30:00Z": "9h30m", "3 days": "72h",
	} {
		duration, _ := time.ParseDuration(want)
		if got, ok := ParseTime(text, Hours); !ok || math.Abs(got-duration.Hours()/24) > 1e-12 {
			t.Errorf("%q is %v days, %v; want %s", text, got, ok, want)
		}
	}
	for _, text := range []string{"2:1", "12:60", "13:00 PM", "12", "P1", "P3M", "PM", "5s 1h", "1:2:3", "10.0.0.1:80", "12 km", "-"} {
		if got, ok := ParseTime(text, Hours); ok {
			t.Errorf("%q is %v days", text, got)
		}
	}
}

func TestMeasures(t *testing.T) {
	for text, want := range map[string][2]string{
		"88.7 kg": {"88.7", "kg"}, "88.7KG": {"88.7", "kg"}, "-3 °C": {"-3", "°c"}, "12 km/h": {"12", "km/h"},
		"1,200 sq ft": {"1,200", "sq ft"}, "45 m2": {"45", "m2"}, "2 years": {"2", "year"}, "1 Year": {"1", "year"},
		"5 mW": {"5", "mW"}, "1.5e-3 mol": {"1.5e-3", "mol"}, "5 eV": {"5", "ev"}, "EUR -12": {"-12", "eur"},
		"Rs. 500": {"500", "rs"}, "R$ 1.200,50": {"1.200,50", "r$"}, "6.5 l/100km": {"6.5", "l/100km"},
		"Zone 3": {}, "A12": {}, "0x1p4": {}, "12AB34": {}, "1e5": {}, "kg": {},
	} {
		if number, unit, ok := CutUnit(text); ok != (want[0] != "") || ok && [2]string{number, unit} != want {
			t.Errorf("%q is %q, %q, %v", text, number, unit, ok)
		}
	}
}

func unix(t *testing.T, utc string) float64 {
	t.Helper()
	instant, err := time.Parse(time.DateTime, (utc + " 00:00:00")[:len(time.DateTime)])
	if err != nil {
		t.Fatal(err)
	}
	return float64(instant.Unix())
}

func TestDatesAsProgramsPrintThem(t *testing.T) {
	for want, texts := range map[string][]string{
		"2023-06-22 17:07:58": {
			"20230622T170758", "20230622T170758Z", "20230622T190758+0200", "20230622_170758", "20230622 17:07:58",
			"22Jun2023:17:07:58", "22JUN23:17:07:58", "22jun2023 17:07:58", "22/Jun/2023:10:07:58 -0700",
			"2023-06-22 10:07:58 PDT", "2023-06-22 19:07:58 +0200 CEST", "Thu Jun 22 17:07:58 2023",
			"Thu Jun 22 13:07:58 EDT 2023", "Thu Jun 22 17:07:58 +0000 2023", "2023-06-22T19:07:58+02:00[Europe/Paris]",
			"Thu Jun 22 2023 10:07:58 GMT-0700 (Pacific Daylight Time)", "Thu, 22 Jun 2023 17:07:58 GMT",
		},
		"2023-06-22": {"22Jun2023", "22JUN23", "2023Jun22"},
		"2023-06-01": {"Jun-23", "Jun '23", "Jun2023", "2023M06", "2023m6"},
		"2023-04-01": {"2023Q2", "2023-Q2", "2023 Q2", "Q2 2023"},
	} {
		for _, text := range texts {
			if got, ok := ParseDate(text, ""); !ok || got != unix(t, want) {
				t.Errorf("%q is %v, %v", text, time.Unix(int64(got), 0).UTC(), ok)
			}
		}
	}
	for _, text := range []string{"20230622-0042", "2023Q5", "22Xyz2023", "Jun 23", "2023-06-22 10:07:58 XYZ", "Land 12", "0:::::::"} {
		if IsDate(text) {
			t.Errorf("%q is a date", text)
		}
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct{ layout, text, want string }{
		{"%d.%m.%Y %Hh%M", "2.6.2023  17h07", "2023-06-02 17:07:00"},
		{"%Y%m%d%H%M%S", "20230622170758", "2023-06-22 17:07:58"},
		{"%d%m%Y", "2062023", "2023-06-02"},
		{"%Y-%j", "2024-366", "2024-12-31"},
		{"%I.%M %p on %B %d, %y (%z)", "5.07 pm on JUNE 22, 23 (+05:30)", "2023-06-22 11:37:00"},
		{"%s", "86400", "1970-01-02"},
		{"%b-%d", "Feb-29", "2000-02-29"},
		{"%Y-%j", "2023-366", ""},
		{"%d.%m.%Y", "31.06.2023", ""},
		{"%d %b %Y", "1 Xyz 2023", ""},
	} {
		layout, err := NewLayout(c.layout)
		if err != nil {
			t.Fatal(err)
		}
		if got, ok := layout.Parse(c.text); ok != (c.want != "") || ok && got != unix(t, c.want) {
			t.Errorf("%q as %s is %v, %v", c.text, c.layout, time.Unix(int64(got), 0).UTC(), ok)
		}
	}
	for _, layout := range []string{"dd.mm.yyyy", "%Y-%q", "%Y%", "%H:%M", "%Y\xff"} {
		if _, err := NewLayout(layout); err == nil {
			t.Errorf("%q is a layout", layout)
		}
	}
}

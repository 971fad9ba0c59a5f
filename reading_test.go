package mlp_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/plaintext"
	"github.com/mlp/mlp/internal/tabular"
	"github.com/mlp/mlp/internal/testtable"
)

// An awkwardTable has awkwardRows rows, of which a scan samples a fifth.
type awkwardTable struct {
	header string             // "x|z|y" if empty; "-" for none
	row    func(i int) string // with the default header, only the cell of x
	end    string             // further lines
	want   string             // a part of the reading
	files  mlp.Files          // the options
}

const (
	awkwardRows = 1200
	lastRow     = awkwardRows - 1
	splitAt     = 701 // where the second of two files begins
)

func (a awkwardTable) lines() (header string, lines []string) {
	for i := range awkwardRows {
		line := a.row(i)
		if a.header == "" {
			line += fmt.Sprintf("|%d|%c", i*i%13, 'a'+i*7%11%2)
		}
		lines = append(lines, line)
	}
	lines = slices.Collect(strings.Lines(strings.Join(lines, "\n") + "\n" + a.end))
	switch a.header {
	case "":
		return "x|z|y\n", lines
	case "-":
		return "", lines
	}
	return a.header + "\n", lines
}

// cycle prints a format with i modulo each of some periods.
func cycle(format string, periods ...int) func(int) string {
	return func(i int) string {
		var values []any
		for _, period := range periods {
			values = append(values, 1+i%period)
		}
		return fmt.Sprintf(format, values...)
	}
}

// late replaces the last row.
func late(row func(int) string, last string) func(int) string {
	return func(i int) string { return map[bool]string{false: row(i), true: last}[i == lastRow] }
}

// withSubtotals has a row "G0 Total" after each three, and these are all right but for the given one.
func withSubtotals(wrong int) func(int) string {
	return func(i int) string {
		if line := fmt.Sprintf("G%d|%d|%c", i/3, 1+i%3, 'a'+i%2); i%3 < 2 {
			return line
		} else if i/3 == wrong {
			return fmt.Sprintf("%s\nG%d Total|99|a", line, i/3)
		}
		return fmt.Sprintf("G%d|3|b\nG%[1]d Total|6|a", i/3)
	}
}

func awkwardTables() map[string]awkwardTable {
	const all = awkwardRows
	sold, sorted := cycle("shop|%d|%d", 4, 3), func(i int) byte { return "ab"[2*i/all] }
	several := mlp.Files{Targets: []string{"a", "b"}}
	return map[string]awkwardTable{
		"a lone counter":      {header: "x|y", row: cycle("%d|%d.5", all, 97), want: "x number used"},
		"a counter":           {row: cycle("%d", all), want: "counts the rows"},
		"a grouped counter":   {row: plaintext.Thousands, files: mlp.Files{Options: data.Options{Decimal: data.DecimalPoint}}, want: "counts the rows"},
		"a counter that ends": {row: late(cycle("%d", all), "7"), want: "x number used"},
		"hours":               {row: cycle("%d", 24), want: "x number used"},
		"a named id":          {header: "user_id|z|y", row: func(i int) string { return fmt.Sprint(7*i, "|", i%5, "|", i%2) }, want: "named like one"},
		"a late repeat":       {header: "user_id|z|y", row: func(i int) string { return fmt.Sprint(7*(i%lastRow), "|", i%5, "|", i%2) }, want: "user_id number used"},
		"a text id":           {row: cycle("c%d", all), want: "different on every row"},
		"scattered":           {row: cycle("c%d", all/4), want: "none of them common"},
		"postcodes":           {row: cycle("c%d", all/5), want: "x category used"},
		"free text":           {row: cycle("the parcel %d came late", all*2/3), want: "free text"},
		"phrases":             {row: cycle("the parcel %d came late", all/6), want: "x category used"},
		"an index":            {header: "|z|y", row: cycle("%d|%d|%d", 50, 5, 2), want: "unnamed index"},
		"a constant":          {row: cycle("5"), want: "constant"},
		"nearly constant":     {row: late(cycle("5"), "6"), want: "x number used"},
		"empty":               {row: cycle(""), want: "(empty)"},
		"nearly empty":        {row: late(cycle(""), "6"), want: "x number used 1199"},
		"a late last column":  {header: "x|y|", row: late(cycle("%d|%d|", 7, 2), "1|1|note"), files: mlp.Files{Targets: []string{"y"}}, want: "column 3 category"},
		"last separators":     {header: "x|y|", row: cycle("%d|%d|", 7, 2), want: `last column, column "y"`},
		"no header":           {header: "-", row: cycle("%d.5|%d", 7, 2), want: "read as data"},
		"a title":             {header: "Sales\nx|z|y", row: cycle("%d|%d|%d", 7, 5, 2), want: "above the table"},
		"a footer":            {row: cycle("%d", 7), end: "\nSource: a survey\n", want: "1 row below the table"},
		"years as names":      {header: "land|2019|2020", row: cycle("l%d|%d.5|%d.5", 5, 7, 9), want: "2019 number used"},
		"a repeated header":   {header: "x|y", row: func(i int) string { return map[bool]string{true: "x|y\n"}[i%500 == 50] + cycle("%d|%d", 7, 2)(i) }, want: "3 rows in which the header"},
		"row names":           {header: "x|y", row: func(i int) string { return fmt.Sprint(3*i+1, "|", i%7, "|", i%2) }, want: "unnamed index"},
		"a name last":         {header: "x|name", row: cycle("%d|n%d", 7, all), want: "not likely to be the target"},
		"a row of units":      {header: "x|z|y\ncm|kg|", row: cycle("%d|%d|c%d", 7, 5, 2), want: "below the header"},
		"empty rows":          {header: "x|y", row: func(i int) string { return map[bool]string{true: "|\n"}[i%100 == 50] + cycle("%d|%d", 7, 2)(i) }, want: "skipped 12 rows"},
		"a ragged row":        {row: late(cycle("%d", 7), "1|2"), want: "the row has 4 cells"},

		"a closing total":  {header: "shop|sold|y", row: sold, end: "Summe|3000|1\n", want: "line 1202, a row of totals"},
		"a wrong total":    {header: "shop|sold|y", row: sold, end: "Summe|17|1\n", want: `holds "Summe", but is read as data`},
		"an average":       {header: "shop|sold|y", row: sold, end: "Mean|2.5|1\nSource||1\n", want: `holds "Mean", but`},
		"subtotals":        {header: "group|n|y", row: withSubtotals(-1), end: "Grand Total|2400|a\n", want: "skipped 401 rows of totals"},
		"a wrong subtotal": {header: "group|n|y", row: withSubtotals(399), want: "399 later rows like it"},
		"Total as a sex":   {row: func(i int) string { return []string{"Male", "Female", "Total"}[i%3] }, want: "1200 rows"},

		"a late comma":       {row: late(cycle("%d,%03d", 9, 999), "2,5"), want: "Decimal:comma"},
		"a late point":       {row: late(cycle("%d,%03d", 9, 999), "2.5"), want: "Decimal:point Grouped:true"},
		"late thousands":     {row: late(cycle("%d.%03d", 9, 999), "1.234.567"), want: "Decimal:comma Grouped:true"},
		"either mark":        {row: late(cycle("%d", 900), "1,234"), want: "1234 or 1.234"},
		"a neighbour's mark": {header: "x|z|y", row: late(cycle("%d,%03d|%d|%d", 9, 999, 900, 2), "1,234|0,5|1"), want: "x number used"},
		"a sign of grouping": {row: late(cycle("%d.%03d", 9, 999), "925"), want: "pass --decimal point or"},
		"two marks":          {row: late(cycle("%d.5", 900), "2,5"), want: "its decimal mark is not"},

		"a late day":    {row: late(cycle("%02d/%02d/2024", 12, 11), "25/03/2024"), want: "Dates:dmy"},
		"a late month":  {row: late(cycle("%02d/%02d/2024", 12, 11), "03/25/2024"), want: "Dates:mdy"},
		"no order":      {row: cycle("%02d/%02d/2024", 12, 11), want: "no row tells its day"},
		"two orders":    {row: late(cycle("%02d/%02d/2024", 28, 11), "03/25/2024"), want: "in another order"},
		"months":        {row: cycle("%d.202%d", 12, 4), want: "read as months"},
		"padded months": {row: late(cycle("1%d.202%d", 2, 4), "01.2024"), want: "x date used"},
		"nearly months": {row: late(cycle("%d.202%d", 12, 4), "3.5"), want: "x number used"},
		"weeks":         {row: late(cycle("%02d.202%d", 12, 4), "52.2023"), want: "weeks"},
		"a late code":   {row: late(cycle("1%04d", 90), "00501"), want: `"00501" is a code`},
		"coded ids":     {row: func(i int) string { return fmt.Sprintf("%04d", 3*i) }, want: "different on every row"},
		"a stray":       {row: late(cycle("%d", 900), "P"), want: `holds "P" among 1,199 numbers`},
		"a named stray": {row: late(cycle("%d", 900), "P"), files: mlp.Files{Options: data.Options{Missing: []string{"P", "7"}}}, want: "x number used 3"},
		"strays": {row: func(i int) string {
			return map[bool]string{false: strconv.Itoa(i % 90), true: "w" + strconv.Itoa(i)}[i%40 == 39]
		}, want: "among 1,170"},
		"3+":          {row: func(i int) string { return map[bool]string{false: strconv.Itoa(i % 3), true: "3+"}[i > all-7] }, want: "6 cells, such as"},
		"units":       {row: cycle("%d kg", 90), want: "Unit:kg"},
		"a late unit": {row: late(cycle("%d kg", 90), "7 lb"), want: "differ in their units"},
		"a late gram": {row: late(cycle("%d,%03d g", 9, 999), "2,5 g"), want: "Decimal:comma"},
		"times":       {row: cycle("%d:%02d", 23, 59), want: "Clock:h:mm"},
		"a late hour": {row: late(cycle("%d:%02d", 58, 59), "1:02:03"), want: "Clock:m:ss"},
		"accounts":    {row: late(cycle("$ (%d.50)", 90), "$ -"), want: "x number used 0"},
		"a sentinel":  {row: late(cycle("%d.5", 90), "-999"), want: "--missing -999"},
		"a layout": {row: cycle("day %d of 2023", 365), want: "x date used",
			files: mlp.Files{Options: data.Options{DateLayouts: map[string]string{"x": "day %j of %Y"}}}},
		"mostly unknown": {row: func(i int) string { return map[bool]string{false: "unknown", true: strconv.Itoa(i)}[i > all*4/5] }, want: "239 numbers are outnumbered"},

		"a rare class":     {header: "x|y", row: late(cycle("%d|c%d", 7, 2), "1|fraud"), want: `the class "fraud" has 1 row`},
		"a class of two":   {header: "x|y", row: func(i int) string { return fmt.Sprint(i%7, "|", min(2, i/2)+min(1, i/600)) }, want: "[0 1 2 3]"},
		"NA as a class":    {header: "x|y", row: late(cycle("%d|c%d", 7, 2), "1|NA"), want: `"NA" is taken as a class`},
		"missing classes":  {header: "x|y", row: func(i int) string { return fmt.Sprint(i%7, "|", []string{"1", "2", "NA", ""}[4*i/all]) }, want: "skipped 600 rows with no target"},
		"missing values":   {header: "x|y", row: func(i int) string { return fmt.Sprint(i%7, "|", map[bool]string{true: cycle("%d.5", 99)(i)}[i%3 > 0]) }, want: "skipped 400 rows"},
		"numbered classes": {header: "x|y", row: cycle("%d|%d", 7, 120), want: "120 distinct whole numbers"},
		"counts":           {header: "x|y", row: late(cycle("%d|%d", 7, 120), "1|121"), want: "regress"},
		"a late fraction":  {header: "x|y", row: late(cycle("%d|%d", 7, 5), "1|2.5"), want: "regress"},
		"one class":        {header: "x|y", row: cycle("%d|a", 7), want: "only one class"},
		"no input":         {header: "x|y", row: cycle("c%d|%d", all, 2), want: "no usable column"},
		"one-hot":          {header: "x|a|b", row: late(func(i int) string { return fmt.Sprint(i%7, "|", i%2, "|", 1-i%2) }, "1||1"), files: several, want: "one-hot"},
		"nearly one-hot":   {header: "x|a|b", row: late(func(i int) string { return fmt.Sprint(i%7, "|", i%2, "|", 1-i%2) }, "1|1|1"), files: several, want: "multilabel"},

		"a copy":          {header: "x|y", row: cycle("%d|c%d", 3, 3), want: "copies the target"},
		"nearly a copy":   {header: "x|y", row: late(cycle("%d|c%d", 3, 3), "1|c2"), want: "x number used"},
		"other units":     {header: "x|y", row: cycle("%d00|%d.5", 500, 500), want: "copies the target"},
		"nearly in units": {header: "x|y", row: late(cycle("%d00|%d.5", 500, 500), "100|400.5"), want: "x number used"},
		"a telling word":  {header: "x|y", row: func(i int) string { return fmt.Sprintf("w%c%d|%[1]c", sorted(i), i%5) }, want: "has only one class"},
		"a telling blank": {header: "x|y", row: func(i int) string {
			return fmt.Sprintf("%s|%c", map[byte]string{'a': strconv.Itoa(i % 9)}[sorted(i)], sorted(i))
		}, files: mlp.Files{Options: data.Options{Header: data.HeaderYes}}, want: "is missing tells"},
		"a rare blank": {header: "x|y", row: func(i int) string {
			return map[bool]string{false: strconv.Itoa(i%9) + "|no", true: "|fraud"}[i > all-7]
		}, want: "is missing tells"},
		"sorted by class": {header: "x|y", row: func(i int) string { return fmt.Sprintf("%d|%c", i%5, sorted(i)) }, want: "[a b]"},
	}
}

// readingOf prints all that was decided about a set's rows, and how many are trained on.
func readingOf(set *data.Set, newTrainer func(mlp.Config) (*mlp.Trainer, error)) string {
	var out strings.Builder
	for _, c := range tabular.Of(set.Inputs()).Columns() {
		use := map[bool]string{true: "used", false: "left out"}[c.Used]
		fmt.Fprintf(&out, "%s %s %s %d %+v (%s) %s\n", c.Name, c.Format.Kind, use, c.Missing, c.Format, c.Why, testtable.Told(c.Err))
	}
	fmt.Fprintf(&out, "%s %v\n%s\n", set.Task(), set.Classes(), testtable.Told(set))
	trainer, err := newTrainer(mlp.Config{Hidden: []int{1}, Batch: 20, Threads: 1})
	if err != nil {
		return out.String() + testtable.Told(err)
	}
	defer trainer.Close()
	return fmt.Sprint(out.String(), sure(trainer.Model()).History().TrainRows, " rows")
}

func readWhole(text string, f mlp.Files) string {
	table, err := csvfile.Read(strings.NewReader(text), csvfile.Name("part-0.csv"), csvfile.With(f.Options))
	var set *data.Set
	if err == nil {
		set, err = table.Set(f.Task, f.Targets...)
	}
	if err != nil {
		return testtable.Told(err)
	}
	return readingOf(set, func(c mlp.Config) (*mlp.Trainer, error) { return mlp.NewTrainer(set, c) })
}

func readScanned(t *testing.T, f mlp.Files) string {
	corpus, err := mlp.Scan(t.Context(), f)
	if err != nil {
		return testtable.Told(err)
	}
	return readingOf(corpus.Sample(), func(c mlp.Config) (*mlp.Trainer, error) { return corpus.NewTrainer(t.Context(), c) })
}

var placePattern = regexp.MustCompile(`(?:part-(\d)\.csv:|line )(\d+)| and 1 more`)

// asOneFile rewrites places as they would be in one file, leaving only their lines.
func asOneFile(reading string) string {
	return strings.ReplaceAll(placePattern.ReplaceAllStringFunc(reading, func(place string) string {
		match := placePattern.FindStringSubmatch(place)
		if line, err := strconv.Atoi(match[2]); err == nil && match[1] == "1" {
			return strconv.Itoa(line + splitAt)
		}
		return match[2]
	}), "part-0.csv", "")
}

func TestEveryAwkwardTableIsReadAlikeWholeInFilesFromDiskAndOnRanks(t *testing.T) {
	for name, a := range awkwardTables() {
		t.Run(name, func(t *testing.T) {
			header, lines := a.lines()
			whole := readWhole(header+strings.Join(lines, ""), a.files)
			if !strings.Contains(whole, a.want) {
				t.Errorf("the reading lacks %q:\n%s", a.want, whole)
			}
			files := func(memory int64, parts ...[]string) mlp.Files {
				f := filesOf(header, parts...)
				f.Options, f.Targets, f.Memory = a.files.Options, a.files.Targets, memory
				return f
			}
			check := func(way string, f mlp.Files) {
				if got := readScanned(t, f); asOneFile(got) != asOneFile(whole) {
					t.Errorf("%s, the reading is\n%s\nbut whole it is\n%s", way, got, whole)
				}
			}
			const tinyMemory = 48 << 10
			one, two := files(tinyMemory, lines), files(tinyMemory, lines[:splitAt], lines[splitAt:])
			check("in two files", files(0, lines[:splitAt], lines[splitAt:]))
			check("from disk", one)
			check("in two files from disk", two)
			inRanks(2, one, func(_ int, f mlp.Files) { check("on ranks that share a file", f) })
			if name != "a ragged row" { // only one rank would fail, and the other wait
				inRanks(2, two, func(_ int, f mlp.Files) { check("on ranks with a file each", f) })
			}
		})
	}
}

func TestEachFileMayCloseWithItsOwnTotal(t *testing.T) {
	sold := func(rows int, end string) []string {
		return append(slices.Repeat([]string{"North,1,a\n", "South,2,b\n"}, rows/2), end)
	}
	f := filesOf("shop,sold,y\n", sold(400, "Summe,600,\n"), sold(20, "Summe,30,\n"), sold(300, "Summe,7,a\n"), sold(600, "Summe,900,a\n"))
	got := readScanned(t, f)
	for _, want := range []string{"on lines part-0.csv:402, part-1.csv:22, part-3.csv:602", `part-2.csv:302 holds "Summe"`, "1321 rows"} {
		if !strings.Contains(got, want) {
			t.Errorf("the reading lacks %q:\n%s", want, got)
		}
	}
}

func TestThousandsOfNumberedClassesAreAllFound(t *testing.T) {
	const classes = 1500
	var lines []string
	for i := range 5 * classes {
		lines = append(lines, fmt.Sprintf("%d,%d\n", i%7, i%classes))
	}
	if sample := sure(mlp.Scan(t.Context(), filesOf("x,y\n", lines))).Sample(); len(sample.Classes()) != classes {
		t.Errorf("the task is %s, with %d classes", sample.Task(), len(sample.Classes()))
	}
}

func TestFilesMayOrderTheirColumnsDifferently(t *testing.T) {
	var lines, turned []string
	for i := range 600 {
		lines = append(lines, fmt.Sprintf("%d.5,w%d,%d,c%d\n", i%31, i%5, i%9, i%3%2))
		turned = append(turned, fmt.Sprintf("c%d,%d,%d.5,w%d\n", i%3%2, i%9, i%31, i%5))
	}
	const header = "x,word,z,y\n"
	f := filesOf("", append([]string{header}, lines[:250]...), append([]string{"Y,z,x,word\n"}, turned[250:]...))
	f.Options.Drop = []string{"3"}
	want := readWhole(header+strings.Join(lines, ""), f)
	check := func(_ int, f mlp.Files) {
		if got := readScanned(t, f); got != want {
			t.Errorf("the reading is\n%s\nbut of one file it is\n%s", got, want)
		}
	}
	check(0, f)
	inRanks(2, f, check)
}

func TestAnInputThatCountsManyRowsIsUsedFromDisk(t *testing.T) {
	lines := make([]string, 100_000) // more than the distinct values that a scan keeps
	for i := range lines {
		lines[i] = fmt.Sprintf("%d,%d.5\n", i+1, i%97)
	}
	if x := sure(mlp.Scan(t.Context(), filesOf("x,y\n", lines))).Sample().Inputs().Columns()[0]; !x.Used {
		t.Errorf("x is left out: %s", x.Why)
	}
}

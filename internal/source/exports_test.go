package source

import (
	"archive/zip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/testfiles"
	"github.com/mlp/mlp/internal/testtable"
)

// archive takes names and contents in turn.
func archive(members ...string) string {
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	for pair := range slices.Chunk(members, 2) {
		member, _ := w.Create(pair[0])
		_, _ = io.WriteString(member, pair[1])
	}
	_ = w.Close()
	return packed.String()
}

// folder takes paths and contents in turn.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	root := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(root, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// wantRows reads a file whole and in chunks.
func wantRows(t *testing.T, path string, o Options, want ...string) {
	t.Helper()
	c, err := read(path, o)
	if err != nil {
		t.Fatal(err)
	}
	streamed := want[:1:1]
	for _, chunk := range chunksOf(t, path, o) {
		streamed = append(streamed, testtable.Lines(chunk)[1:]...)
	}
	if whole := testtable.Lines(c.Table); !slices.Equal(whole, want) || !slices.Equal(streamed, want) {
		t.Errorf("%s is %q whole and %q in chunks, want %q", filepath.Base(path), whole, streamed, want)
	}
}

func TestEveryExportOfATableGivesItsRows(t *testing.T) {
	const csv = "size,home.town,y\n1.5,\"O'Neill, NE\",a\n,Köln,b\n0,,a\n"
	const declared = "% by hand\n@RELATION r\n@attribute size REAL\n@attribute 'home.town' string\n@attribute y{a, b} % two\n\n@data\n"
	const lines = `{"size":1.5,"home":{"town":"O'Neill, NE"},"y":"a"}` + "\r\n\r\n" + `{"y":"b","size":NaN,"home":{"town":"K\u00f6ln"}}` + "\n" + `{"size":0,"y":"a"}`
	for name, content := range map[string]string{
		"t.jsonl":     lines,
		"marked.json": "\ufeff" + lines,
		"t.jsonl.gz":  gzipped(lines),
		"dense.arff":  declared + `1.5, 'O\'Neill, NE', a % a comment` + "\n?,\"Köln\",b\n%\n0,?,'a'\n",
		"sparse.txt":  declared + `{0 1.5, 1 "O'Neill, NE"}` + "\n{0 ?,1 Köln,2 b}\n{}\n",
		"t.zip":       archive("d/", "", "d/README.txt", "words", "__MACOSX/d/._t.csv", "x", "d/t.csv", csv),
		"lone.zip":    archive("table", csv),
		"lines.zip":   archive("t.jsonl.gz", gzipped(lines)),
	} {
		wantRows(t, write(t, name, content), Options{}, "size|home.town|y", "1.5|O'Neill, NE|a", "|Köln|b", "0||a")
	}
}

func TestAKeyThatComesLateKeepsItsPlace(t *testing.T) {
	text := strings.Repeat(`{"a":1,"y":2}`+"\n", 300) + `{"a":1,"b":9007199254740993,"tags":[1],"y":3}`
	want := slices.Concat([]string{"a|b|y"}, slices.Repeat([]string{"1||2"}, 300), []string{"1|9007199254740993|3"})
	wantRows(t, write(t, "t.jsonl", text), Options{}, want...)
}

func TestAFolderIsOneTableWithItsKeysAsColumns(t *testing.T) {
	root := folder(t, "_SUCCESS", "", ".part-0.csv.crc", "x", "_temporary/part-9.csv", "z\n1\n", "run=7/city=New%20York/part-1.csv", "",
		"run=7/city=New%20York/part-0.csv", "x,y\n1.5,a\n2.5,b\n",
		"run=7/city=__HIVE_DEFAULT_PARTITION__/part-0.csv.gz", gzipped("y,x\nb,3.5\n"))
	wantRows(t, root, Options{}, "x|y|city", "1.5|a|New York", "2.5|b|New York", "3.5|b|")
	set, err := Set(root, Options{Data: data.Options{Drop: []string{"city"}}})
	if err != nil || set.Targets().Names()[0] != "y" || set.Inputs().Columns()[1].Used {
		t.Errorf("the default target is not y, or city is not dropped: %v", err)
	}
	forModel := Options{Data: data.Options{Expect: &data.Layout{Names: []string{"x", "city"}, Columns: 3}}}
	wantRows(t, filepath.Join(root, "run=7/city=New%20York/part-0.csv"), forModel, "x|y|city", "1.5|a|New York", "2.5|b|New York")
}

func TestWhatIsNotReadIsNamed(t *testing.T) {
	const arff = "@relation r\n@attribute a numeric\n@attribute y {p,q}\n@data\n"
	for want, path := range map[string]string{
		"a Stata file":                     write(t, "old", "\x72\x02\x01\x00\x04\x00"),
		"a Stata file; save":               write(t, "new", "<stata_dta><header>"),
		"an SPSS file":                     write(t, "t", "$FL2@(#) IBM"),
		"a SAS data set":                   write(t, "t", strings.Repeat("\x00", 12)+"\xc2\xea\x81\x60"),
		"not an object on each line":       write(t, "t.json", `{"a":{"0":1,"1":2},"y":{"0":3,"1":4}}`),
		"t.jsonl:2: the line is not a who": write(t, "t.jsonl", "{\"a\":1}\n{\"a\":"),
		`"a" is there twice`:               write(t, "t.jsonl", `{"a":1,"a":2}`),
		"t.arff:6: the row has 3 values":   write(t, "t.arff", arff+"1,p\n1,2,q\n"),
		"ends in a weight":                 write(t, "t.arff", arff+"1,p,{5}\n"),
		"from 0 to 1":                      write(t, "t.arff", arff+"{2 1}\n"),
		`2 tables among its files ("a.csv`: write(t, "t.zip", archive("a.csv", "x\n1\n", "b.csv", "x\n2\n")),
		"inside another":                   write(t, "t.zip", archive("in.zip", archive("a.csv", "x\n1\n"))),
		"rows that were replaced":          folder(t, "_delta_log/0.json", "{}", "part-0.csv", "x\n1\n"),
		`column "y" is missing`:            folder(t, "a.csv", "x,y\n1,2\n", "b.csv", "x,z\n1,2\n"),
		"has no CSV":                       folder(t, "notes.md", "words"),
	} {
		if _, err := read(path, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTheRealExportsEqualTheirCSV(t *testing.T) {
	rows := func(name string) []string {
		c, err := read(testfiles.Path(t, "cases/"+name), Options{})
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.ReplaceAll(strings.Join(testtable.Lines(c.Table), "\n"), ".0|", "|"), "\n")
	}
	for name, clean := range map[string]string{
		"merged.xlsx": "merged.csv", "plants.jsonl": "plants.csv.zip", "plants.arff": "plants.csv.zip",
		"duration_polars.parquet": "duration_pandas.parquet", "duration_arrow.parquet": "duration_pandas.parquet",
	} {
		if got, want := rows(name), rows(clean); !slices.Equal(got, want) {
			t.Errorf("%s begins %q, but %s %q", name, got[:4], clean, want[:4])
		}
	}
	if got := rows("zero.xlsx")[1]; !strings.HasPrefix(got, "0|0|") {
		t.Errorf("the formula's 0 is read in %q", got)
	}
}

func FuzzLines(f *testing.F) {
	f.Add(`{"a":{"b":1},"c":[NaN]}` + "\n" + `{"d":"\u00e9"}`)
	f.Add("@relation r\n@attribute 'a b' {x,'y'}\n@attribute n real\n@data\n{1 2}\n'y',? % c")
	f.Fuzz(func(t *testing.T, content string) {
		if c, err := read("-", Options{Stdin: strings.NewReader(content)}); err == nil && c.Table == nil && c.Variables == nil {
			t.Error("there is neither content nor an error")
		}
	})
}

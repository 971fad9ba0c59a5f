package parquet

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/mlp/mlp/internal/testtable"
)

// fastparquet's file has padded pages and its own LZ4, and DuckDB's has 33-bit differences.
func TestOtherProgramsFilesEqualTheirCSV(t *testing.T) {
	for _, writer := range []string{"fastparquet", "duckdb", "polars"} {
		t.Run(writer, func(t *testing.T) {
			table, err := readAll(contentOf(t, "writer_"+writer))
			if err != nil {
				t.Fatal(err)
			}
			testtable.EqualsCSV(t, table, "testdata/writers.csv")
		})
	}
}

func TestDurationsAreDaysWhoeverWroteThem(t *testing.T) {
	for _, writer := range []string{"fastparquet", "duckdb", "pyarrow"} {
		table, err := readAll(contentOf(t, "wait_"+writer))
		if err != nil {
			t.Fatal(err)
		}
		if got := testtable.Lines(table); !slices.Equal(got, []string{"wait", "1.5", "0.25"}) {
			t.Errorf("%s: got %q", writer, got)
		}
	}
}

func TestAPageIsHeldToItsChecksum(t *testing.T) {
	file := bytes.Replace(fileOfTexts(t, []string{"first", "again"}, &pq.Plain, 1), []byte("first\x05"), []byte("frost\x05"), 1)
	if _, err := readAll(file); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}

func TestAShortPageIsNotFilledFromTheOneBefore(t *testing.T) {
	room := pq.Int64Type.NewValues(make([]byte, 64), nil)
	if _, err := decode(pq.Int64Type, room, pageValues{content: make([]byte, 8), encoding: format.Plain}, 2); err == nil {
		t.Error("8 bytes gave two 64-bit numbers")
	}
}

package main

import (
	"database/sql"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mlp/mlp/data"
)

func TestItLearnsWhoLeaves(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	// These are pro, free with 6 visits, free with 13, and pro.
	if want := "597 stays\n598 leaves\n599 stays\n600 stays\n"; out.String() != want {
		t.Errorf("it printed\n%swant\n%s", &out, want)
	}
}

func database(t *testing.T, statements string, arguments ...any) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	db.SetMaxOpenConns(1)
	if _, err := db.ExecContext(t.Context(), statements, arguments...); err != nil {
		t.Fatal(err)
	}
	return db
}

// query also checks that FromSQL has given the connection back.
func query(t *testing.T, db *sql.DB, text string, options data.Options) (*data.Table, error) {
	t.Helper()
	rows, err := db.QueryContext(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	table, err := data.FromSQL(rows, options)
	if db.Stats().InUse > 0 {
		t.Fatalf("the rows of %q are still open", text)
	}
	return table, err
}

func TestEveryTypeOfColumnIsRead(t *testing.T) {
	evening := time.Date(2024, time.March, 1, 18, 30, 0, 0, time.FixedZone("PST", -8*3600))
	db := database(t, `
		CREATE TABLE t (n INTEGER, x REAL, price TEXT, city TEXT, raw BLOB, at DATETIME, day TEXT, zip INTEGER);
		INSERT INTO t VALUES (9007199254740993, 0.25, '12.50', 'Oslo', x'ff01', ?, '2024-03-01', 10115),
			(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
			(-2, 1e3, '7.25', 'Zürich', CAST('web' AS BLOB), '2024-05-09 07:00:00', '2024-05-09', 80331)`, evening)
	table, err := query(t, db, "SELECT * FROM t", data.Options{Types: map[string]data.Kind{"zip": data.KindCategory}})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][]string{
		{"n", "number", "9007199254740993", "", "-2"},
		{"x", "number", "0.25", "", "1000"},
		{"price", "number", "12.50", "", "7.25"},
		{"city", "category", "Oslo", "", "Zürich"},
		{"raw", "category", "ff01", "", "web"},
		{"at", "date", "2024-03-02 02:30:00", "", "2024-05-09 07:00:00"},
		{"day", "date", "2024-03-01", "", "2024-05-09"},
		{"zip", "category", "10115", "", "80331"},
	} {
		c := table.Columns()[i]
		got := []string{c.Name, string(c.Kind), table.Text(0, i), table.Text(1, i), table.Text(2, i)}
		if !slices.Equal(got, want) || c.Missing != 1 {
			t.Errorf("got %q with %d missing, want %q with 1", got, c.Missing, want)
		}
	}
}

func TestAQueryWithNoRowsKeepsItsColumns(t *testing.T) {
	table, err := query(t, database(t, customers), "SELECT id, plan FROM customers WHERE id < 0", data.Options{})
	if err != nil || table.Rows() != 0 || !slices.Equal(table.Names(), []string{"id", "plan"}) {
		t.Errorf("got %v and %v", table, err)
	}
}

func TestAQueryThatCannotBeReadIsToldWhy(t *testing.T) {
	db := database(t, customers)
	for want, text := range map[string]string{
		`two columns named "id"; rename one with AS`: "SELECT * FROM customers a JOIN customers b ON a.id = b.id",
		"the query failed at row 300":                "SELECT id, json(iif(id = 300, '{', '1')) FROM customers",
	} {
		if _, err := query(t, db, text, data.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one that says %q", err, want)
		}
	}
	if _, err := data.FromSQL(nil, data.Options{}); err == nil {
		t.Error("nil rows were read")
	}
}

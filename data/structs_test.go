package data_test

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mlp/mlp/data"
)

func ExampleFromStructs() {
	type Customer struct {
		Email   string `mlp:"-"`
		Zip     int    `mlp:"zip,category"`
		Seats   *int
		Joined  time.Time
		Churned bool
	}
	three, five := 3, 5
	table, err := data.FromStructs([]Customer{
		{"a@example.com", 10115, &three, time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC), false},
		{"b@example.com", 80331, nil, time.Date(2024, 5, 9, 0, 0, 0, 0, time.UTC), true},
		{"c@example.com", 10115, &five, time.Time{}, false},
	}, data.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, column := range table.Columns() {
		fmt.Println(column.Name, column.Kind, column.Missing)
	}
	// Output:
	// zip category 0
	// Seats number 1
	// Joined date 1
	// Churned category 0
}

type (
	level   int
	day     time.Time
	cents   struct{ amount int }
	broken  struct{}
	Address struct{ City string }
	account struct{ Plan string }
	loop    *loop
)

func (level) Value() (driver.Value, error) { return "unused", nil }

func (c *cents) Value() (driver.Value, error) { return float64(c.amount) / 100, nil }

var errBroken = errors.New("broken")

func (broken) Value() (driver.Value, error) { return nil, errBroken }

// wantCell tries the value as a field of its own type, and as one of type any.
func wantCell[V any](t *testing.T, value V, want string) {
	t.Helper()
	type row struct {
		Typed V
		Any   any
	}
	table, err := data.FromStructs([]row{{value, value}}, data.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if typed, untyped := table.Text(0, 0), table.Text(0, 1); typed != want || untyped != want {
		t.Errorf("the %T %v gives %q, and in an interface %q; want %q", value, value, typed, untyped, want)
	}
}

func TestFieldsMeanWhatTheyDoInGo(t *testing.T) {
	evening := time.Date(2024, time.March, 1, 18, 30, 0, 0, time.FixedZone("PST", -8*3600))
	wantCell(t, int8(-3), "-3")
	wantCell(t, uint64(math.MaxUint64), "18446744073709551615")
	wantCell(t, int64(1<<53+1), "9007199254740993")
	wantCell(t, float32(2.5), "2.5")
	wantCell(t, true, "true")
	wantCell(t, level(2), "2")
	wantCell(t, []byte("Oslo"), "Oslo")
	wantCell(t, []byte{0xff, 0x01}, "ff01")
	wantCell(t, evening, "2024-03-02 02:30:00")
	wantCell(t, day(evening), "2024-03-02 02:30:00")
	wantCell(t, new(new(7)), "7")
	wantCell(t, sql.NullString{String: "a", Valid: true}, "a")
	wantCell(t, sql.NullBool{Valid: true}, "false")
	wantCell(t, &sql.NullTime{Time: evening, Valid: true}, "2024-03-02 02:30:00")
	wantCell(t, sql.Null[uint8]{V: 9, Valid: true}, "9")
	wantCell(t, struct{ sql.NullInt64 }{sql.NullInt64{Int64: 4, Valid: true}}, "4")
	wantCell(t, cents{1250}, "12.5")

	wantCell(t, math.NaN(), "")
	wantCell(t, []byte(nil), "")
	wantCell(t, time.Time{}, "")
	wantCell(t, (*int)(nil), "")
	wantCell(t, (*cents)(nil), "")
	wantCell(t, sql.NullFloat64{Float64: 1}, "")
	wantCell(t, sql.Null[string]{V: "stale"}, "")
}

func TestEmbeddedStructsGiveTheirFields(t *testing.T) {
	type Secrets struct{ Key chan int }
	type row struct {
		*Address
		account
		Secrets       `mlp:"-"`
		sql.NullInt32 `mlp:"seats"`
		sql.NullByte  `mlp:"-"`
		hidden        int
	}
	rows := []*row{{Address: &Address{"Oslo"}, account: account{"pro"}, hidden: 1}, {NullInt32: sql.NullInt32{Int32: 2, Valid: true}}}
	table, err := data.FromStructs(rows, data.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got := table.Names()
	for row := range table.Rows() {
		for column := range table.Width() {
			got = append(got, table.Text(row, column))
		}
	}
	if want := []string{"City", "Plan", "seats", "Oslo", "pro", "", "", "", "2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOptionsOutrankTags(t *testing.T) {
	type row struct {
		A int `mlp:"a,category"`
		B int `mlp:",category"`
	}
	table, err := data.FromStructs([]row{{1, 1}, {2, 2}}, data.Options{Types: map[string]data.Kind{"a": data.KindNumber}})
	if err != nil {
		t.Fatal(err)
	}
	if c := table.Columns(); c[0].Kind != data.KindNumber || c[1].Kind != data.KindCategory || c[1].Name != "B" {
		t.Errorf("the columns are %+v", c)
	}
}

func errorOf[T any](rows ...T) error {
	_, err := data.FromStructs(rows, data.Options{})
	return err
}

func TestAStructThatCannotBeReadIsToldWhy(t *testing.T) {
	type nested struct{ Home Address }
	type twice struct {
		A int `mlp:"B"`
		B int
	}
	type mistyped struct {
		A int `mlp:"a,omitempty"`
	}
	type holder struct{ V any }
	var circle loop
	circle = &circle
	for want, err := range map[string]error{
		"int is not a struct":                             errorOf(1),
		"no exported field":                               errorOf(cents{}),
		"nested.Home holds a data_test.Address":           errorOf[nested](),
		`twice.A and twice.B are both the column "B"`:     errorOf(twice{}),
		`the tag of mistyped.A ends in "omitempty"`:       errorOf(mistyped{}),
		"row 2: the row is nil":                           errorOf(&Address{}, nil),
		"row 2: the field holder.V holds a []int":         errorOf(holder{1}, holder{[]int{1}}),
		"holds a data_test.loop":                          errorOf(holder{circle}),
		"holds a data_test.broken whose Value failed: br": errorOf(holder{broken{}}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one that says %q", err, want)
		}
	}
	if err := errorOf(holder{broken{}}); !errors.Is(err, errBroken) {
		t.Errorf("%v does not wrap the Valuer's error", err)
	}
}

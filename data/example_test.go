package data_test

import (
	"fmt"
	"log"
	"math"

	"github.com/mlp/mlp/data"
)

func ExampleNewTable() {
	table, err := data.NewTable(
		data.Numbers("mass", []float64{3750, math.NaN(), 5200, 4900}),
		data.Texts("species", []string{"Adelie", "Adelie", "Gentoo", ""}),
	)
	if err != nil {
		log.Fatal(err)
	}
	set, err := table.Classes("species")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Rows(), set.Classes(), set.Notices())
	// Output: 3 [Adelie Gentoo] [skipped 1 row with no target]
}

func ExampleNewClassSet() {
	rows := []float32{0, 0, 0, 1, 1, 0, 1, 1}
	set, err := data.NewClassSet(rows, 2, []string{"same", "differ", "differ", "same"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Classes(), set.Labels())
	// Output: [differ same] [1 0 0 1]
}

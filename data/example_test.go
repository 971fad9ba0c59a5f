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

func ExampleTable_Columns() {
	table, err := data.NewTable(
		data.Texts("price", []string{"1.50", "", "12"}),
		data.Texts("sold", []string{"2024-01-31", "2024-02-01", "2024-02-05"}),
		data.Texts("shop", []string{"Oslo", "Oslo", "Oslo"}),
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, column := range table.Columns() {
		fmt.Println(column.Name, column.Kind, column.Missing, column.Used)
	}
	// Output:
	// price number 1 true
	// sold date 0 true
	// shop category 0 false
}

func ExampleSet_TimeFolds() {
	set, err := data.NewValueSet([]float32{1, 2, 3, 4, 5, 6}, 1, []float32{2, 4, 6, 8, 10, 12})
	if err != nil {
		log.Fatal(err)
	}
	folds, err := set.TimeFolds("", 2)
	if err != nil {
		log.Fatal(err)
	}
	for _, fold := range folds {
		fmt.Println(fold.Train, fold.Test)
	}
	// Output:
	// [0 1] [2 3]
	// [0 1 2 3] [4 5]
}

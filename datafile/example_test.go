package datafile_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/mlp/mlp/datafile"
)

func ExampleOpen() {
	ctx := context.Background()
	// A path or a pattern such as "part-*.parquet" would do as well.
	rows, err := datafile.Open(ctx, []string{"example:iris"}, datafile.Options{Memory: 256 << 20}, nil)
	if err != nil {
		log.Fatal(err)
	}
	config, err := rows.Preset("logistic")
	if err != nil {
		log.Fatal(err)
	}
	trainer, err := rows.NewTrainer(ctx, config)
	if err != nil {
		log.Fatal(err)
	}
	for _, err := range trainer.Epochs(ctx) {
		if err != nil {
			log.Fatal(err)
		}
	}
	model, err := trainer.Model()
	if err != nil {
		log.Fatal(err)
	}
	trainer.Close()
	fmt.Println(model.Classes(), model.History().TrainRows)
	// Output: [setosa versicolor virginica] 150
}

func ExampleReadSet() {
	file := strings.NewReader("shop;sold\nNorth;1,5\nSouth;2\nEast;4,25\nSumme;7,75\n")
	set, err := datafile.ReadSet("-", datafile.Options{Stdin: file, Targets: []string{"sold"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Join(set.Notices(), "\n"))
	// Output:
	// skipped line 5, a row of totals
	// the task is regress, as column "sold" holds 3 distinct numbers; Task overrides
}

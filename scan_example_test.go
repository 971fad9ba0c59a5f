package mlp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"log"
	"strings"
	"testing/fstest"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
)

func ExampleScan() {
	folder := fstest.MapFS{ // or os.DirFS
		"may.csv":  {Data: []byte("size,sold\n" + strings.Repeat("1.5,no\n7.5,yes\n", 100))},
		"june.csv": {Data: []byte("size,sold\n" + strings.Repeat("2.5,no\n8.5,yes\n", 150))},
	}
	read := func(name string, options data.Options) iter.Seq2[*data.Table, error] {
		return func(yield func(*data.Table, error) bool) {
			file, err := folder.Open(name)
			if err != nil {
				yield(nil, err)
				return
			}
			defer func() { _ = file.Close() }()
			reader, err := csvfile.NewReader(file, csvfile.Name(name), csvfile.With(options))
			if err != nil {
				yield(nil, err)
				return
			}
			for {
				chunk, err := reader.Next(10_000)
				if errors.Is(err, io.EOF) || !yield(chunk, err) || err != nil {
					return
				}
			}
		}
	}

	ctx := context.Background()
	corpus, err := mlp.Scan(ctx, mlp.Files{Names: []string{"may.csv", "june.csv"}, Read: read, Targets: []string{"sold"}})
	if err != nil {
		log.Fatal(err)
	}
	trainer, err := corpus.NewTrainer(ctx, mlp.Config{Rate: 0.01, Epochs: 10})
	if err != nil {
		log.Fatal(err)
	}
	defer trainer.Close()
	for _, err := range trainer.Epochs(ctx) {
		if err != nil {
			fmt.Println(err)
			return
		}
	}
	model, err := trainer.Model()
	if err != nil {
		fmt.Println(err)
		return
	}
	answer, err := model.PredictRecord(map[string]any{"size": 8})
	fmt.Println(corpus.Rows(), answer.Class, err)
	// Output: 500 yes <nil>
}

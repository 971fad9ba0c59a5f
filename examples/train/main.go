// Command train fits a classifier to rows held in Go slices, measures it on other rows,
// and predicts for two more.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// darts returns points of a square as flat rows of x and y, labelled by the unit circle.
func darts(count int, seed uint64) (*data.Set, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	var rows []float32
	var labels []string
	for range count {
		x, y, label := 3*random.Float32()-1.5, 3*random.Float32()-1.5, "miss"
		if math.Hypot(float64(x), float64(y)) < 1 {
			label = "hit"
		}
		rows, labels = append(rows, x, y), append(labels, label)
	}
	return data.NewClassSet(rows, 2, labels)
}

func run(ctx context.Context, w io.Writer) error {
	train, err := darts(2000, 1)
	if err != nil {
		return err
	}
	model, err := mlp.Fit(ctx, train, mlp.Config{Hidden: []int{32, 32}, Loss: mlp.SoftmaxLoss})
	if err != nil {
		return err
	}

	test, err := darts(500, 2)
	if err != nil {
		return err
	}
	evaluation, err := model.Evaluate(test)
	if err != nil {
		return err
	}

	// Predict fills a slice that the caller owns, with a probability for each class.
	out := make([]float32, 2*model.Outputs())
	if err := model.Predict(out, []float32{0.1, -0.2, 1.2, 1.2}); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "accuracy on new rows: %.3f\nclasses: %v\nnear the centre: %.2f\nin a corner: %.2f\n",
		evaluation.Score, model.Classes(), out[:2], out[2:])
	return err
}

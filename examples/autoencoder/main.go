// Command autoencoder finds a faulty sensor. A network learns to pass a machine's eight readings
// through two units, and those that it cannot rebuild are the anomalies.
package main

import (
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"github.com/mlp/mlp"
)

const sensors, batch, steps, trials = 8, 64, 3000, 1000

func main() {
	if err := run(os.Stdout, 1); err != nil {
		log.Fatal(err)
	}
}

// read fills rows with noisy readings, which all follow from the machine's load and heat.
func read(rows []float32, random *rand.Rand) {
	for ; len(rows) > 0; rows = rows[sensors:] {
		load, heat := 2*random.Float64()-1, 2*random.Float64()-1
		for i := range sensors {
			sin, cos := math.Sincos(math.Pi * float64(i) / sensors)
			rows[i] = float32(math.Tanh(1.5*(cos*load+sin*heat)) + 0.02*random.NormFloat64())
		}
	}
}

func train(network *mlp.Network, random *rand.Rand) error {
	rows, out := make([]float32, batch*sensors), make([]float32, batch*sensors)
	for step := range steps {
		read(rows, random)
		if err := network.Forward(out, rows); err != nil {
			return err
		}
		for i := range out { // the gradient of the mean of Σ (out − row)²
			out[i] = 2 * (out[i] - rows[i]) / batch
		}
		if err := network.SetRate(0.01 * (1 - float64(step)/steps)); err != nil {
			return err
		}
		if err := network.Step(rows, out); err != nil {
			return err
		}
	}
	return nil
}

func run(w io.Writer, seed uint64) error {
	config := mlp.Config{Hidden: []int{32, 2, 32}, Activation: mlp.Tanh, Batch: batch, Seed: seed}
	network, err := mlp.NewNetwork(sensors, sensors, config)
	if err != nil {
		return err
	}
	defer network.Close()
	random := rand.New(rand.NewPCG(seed, 0))
	if err := train(network, random); err != nil {
		return err
	}

	// In every hundredth row a sensor is off by 0.5, towards zero: a reading that is usual by itself.
	rows, rebuilt := make([]float32, trials*sensors), make([]float32, trials*sensors)
	read(rows, random)
	for row := 0; row < trials; row += 100 {
		reading := &rows[row*sensors+random.IntN(sensors)]
		*reading -= float32(math.Copysign(0.5, float64(*reading)))
	}
	if err := network.Forward(rebuilt, rows); err != nil {
		return err
	}
	var anomalies []int
	for row := range trials {
		distance := 0.0
		for i := row * sensors; i < (row+1)*sensors; i++ {
			distance = math.Hypot(distance, float64(rebuilt[i]-rows[i]))
		}
		if distance > 0.22 { // the noise alone is about 0.05
			anomalies = append(anomalies, row)
		}
	}
	code := make([]float32, 2)
	if err := network.Hidden(code, rows[sensors:2*sensors], 1); err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "anomalies: %v\nrow 1 in two numbers: %.2f\n", anomalies, code)
	return err
}

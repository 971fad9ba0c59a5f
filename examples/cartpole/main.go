// Command cartpole learns to balance a pole on a cart by the policy gradient (REINFORCE).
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

const rounds, games, longestGame, discount = 60, 10, 500, 0.99

func main() {
	if err := run(os.Stdout, 1); err != nil {
		log.Fatal(err)
	}
}

// A cart is at x, with its pole at an angle from upright. The units are metres, radians and seconds.
type cart struct{ x, speed, angle, spin float64 }

func (c *cart) standing() bool { return math.Abs(c.x) < 2.4 && math.Abs(c.angle) < 12*math.Pi/180 }

// push applies a force for one tick.
func (c *cart) push(newtons float64) {
	const gravity, mass, poleMass, halfPole, tick = 9.8, 1.1, 0.1, 0.5, 0.02
	sin, cos := math.Sincos(c.angle)
	drive := (newtons + poleMass*halfPole*c.spin*c.spin*sin) / mass
	swing := (gravity*sin - cos*drive) / (halfPole * (4.0/3 - poleMass*cos*cos/mass))
	c.x, c.speed = c.x+tick*c.speed, c.speed+tick*(drive-poleMass*halfPole*swing*cos/mass)
	c.angle, c.spin = c.angle+tick*c.spin, c.spin+tick*swing
}

// play returns a game's states, and at each the slope of log P(the action taken) in the policy's
// output. That output is the log-odds of pushing right.
func play(policy *mlp.Network, random *rand.Rand) (states []float32, slopes []float64, _ error) {
	c, logit := cart{angle: 0.1*random.Float64() - 0.05}, make([]float32, 1)
	for c.standing() && len(slopes) < longestGame {
		states = append(states, float32(c.x), float32(c.speed), float32(10*c.angle), float32(c.spin))
		if err := policy.Forward(logit, states[len(states)-4:]); err != nil {
			return nil, nil, err
		}
		if right := 1 / (1 + math.Exp(-float64(logit[0]))); random.Float64() < right {
			c.push(10)
			slopes = append(slopes, 1-right)
		} else {
			c.push(-10)
			slopes = append(slopes, -right)
		}
	}
	return states, slopes, nil
}

func run(w io.Writer, seed uint64) error {
	policy, err := mlp.NewNetwork(4, 1, mlp.Config{Hidden: []int{32}, Activation: mlp.Tanh, Rate: 0.02, Seed: seed})
	if err != nil {
		return err
	}
	defer policy.Close()
	random := rand.New(rand.NewPCG(seed, 0))
	for round := 1; round <= rounds; round++ {
		var states, gradients []float32
		var slopes, returns []float64
		total := 0.0
		for range games {
			newStates, newSlopes, err := play(policy, random)
			if err != nil {
				return err
			}
			states, slopes = append(states, newStates...), append(slopes, newSlopes...)
			for left := len(newSlopes); left > 0; left-- { // each tick earns 1
				ahead := (1 - math.Pow(discount, float64(left))) / (1 - discount)
				returns, total = append(returns, ahead), total+ahead
			}
		}
		// The loss is the mean of −(return − mean return)·log P(action).
		ticks := float64(len(slopes))
		for i, slope := range slopes {
			gradients = append(gradients, float32(-(returns[i]-total/ticks)*slope/ticks))
		}
		if err := policy.Step(states, gradients); err != nil {
			return err
		}
		if round == 1 || round%20 == 0 {
			fmt.Fprintf(w, "round %d: the pole stands for %.0f ticks of %d\n", round, ticks/games, longestGame)
		}
	}
	return nil
}

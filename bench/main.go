// Command bench times training and prediction beside JAX, PyTorch, scikit-learn
// and ONNX Runtime, on the same data in the same run, and prints Markdown tables.
//
//	go run ./bench
//	go run ./bench -only train -workloads mnist,table -peers jax
//	go run ./bench -peers none -shape 100-33-7,tanh,4096,7
//	go run ./bench -only train -precision bf16
//	go run ./bench -device cuda -precision bf16
//
// The peers live in two Python environments, since scikit-learn is fastest on
// OpenBLAS and PyTorch brings MKL. One that is not given is created on first use.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/kernel"
)

type options struct {
	workloads []workload
	peers     []peer
	only      string
	schedule  schedule
	device    string
	precision string
}

func main() {
	o, err := parseFlags()
	if err == nil {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		err = run(ctx, o)
		stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags() (o options, err error) {
	var shapes []workload
	flag.Func("shape", "a workload of your own, as `layers,activation,rows,batch`: 100-33-7,relu,4096,64; may be repeated", func(text string) error {
		w, err := parseShape(text)
		shapes = append(shapes, w)
		return err
	})
	workloads := flag.String("workloads", "", "from tiny,digits,mnist,table,wide,default (default all, or none with -shape)")
	peers := flag.String("peers", "jax,pytorch,sklearn,onnxruntime", "the peers to run, or none")
	flag.StringVar(&o.only, "only", "", "train or predict (default both)")
	flag.StringVar(&o.device, "device", "cpu", "cpu, or cuda for training beside JAX and PyTorch on the first GPU")
	flag.StringVar(&o.precision, "precision", "", "of training: f32, tf32 or bf16 (default f32, and tf32 on a GPU)")
	flag.IntVar(&o.schedule.rounds, "rounds", 3, "the turns that each side takes; the best counts")
	flag.DurationVar(&o.schedule.turn, "turn", 150*time.Millisecond, "the least length of a turn")
	for _, e := range []*environment{frameworks, scikit, gpuFrameworks} {
		flag.StringVar(&e.python, e.name+"-python", os.Getenv(e.variable), fmt.Sprintf("a Python that has %v (default $%s, or one made by micromamba)", e.packages, e.variable))
	}
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag; -help lists them", flag.Arg(0))
	case o.only != "" && o.only != "train" && o.only != "predict":
		return o, fmt.Errorf("-only is %q; it must be train or predict", o.only)
	case o.device != "cpu" && o.device != "cuda":
		return o, fmt.Errorf("-device is %q; it must be cpu or cuda", o.device)
	case o.device == "cuda" && o.only == "predict":
		return o, errors.New("prediction is on the CPU; leave out -device")
	case o.schedule.rounds < 1:
		return o, errors.New("-rounds must be at least 1")
	}
	if *workloads == "" && shapes == nil {
		o.workloads = standardWorkloads
	} else if o.workloads, err = pick(standardWorkloads, *workloads); err != nil {
		return o, err
	}
	o.workloads = append(o.workloads, shapes...)
	o.peers, err = pick(knownPeers, *peers)
	return o, err
}

func run(ctx context.Context, o options) error {
	kernels, err := kernel.Chosen()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "mlp-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	b := &bench{schedule: o.schedule, kernels: kernels, folder: folder, precision: mlp.Precision(o.precision)}
	if o.device == "cuda" {
		b.device, b.precision = card, cmp.Or(b.precision, mlp.TF32)
		return b.gpuTraining(ctx, o.workloads, o.peers)
	}
	printMachine(kernels)
	if o.only != "predict" {
		if err := b.training(ctx, o.workloads, serving(o.peers, false)); err != nil {
			return err
		}
	}
	if o.only != "train" {
		return b.prediction(ctx, o.workloads, serving(o.peers, true))
	}
	return nil
}

// A bench is what all measurements share.
type bench struct {
	schedule  schedule
	kernels   *kernel.Set
	folder    string // for the scripts and arrays that the peers get
	device    mlp.Device
	precision mlp.Precision
}

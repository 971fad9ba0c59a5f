package cli

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/cluster"
)

// A world is an mpi.World, which a static build lacks.
type world interface {
	mlp.Cluster
	Threads() int
	Leave() error
	Abort(status int)
}

// addDistributedFlag returns what joins the other processes, if the flag is given.
func (a *app) addDistributedFlag(cmd *cobra.Command, usage string) (join func() error) {
	g := newGroup("Several machines")
	distributed := g.Bool("distributed", false, usage)
	g.addTo(cmd.Flags())
	return func() error {
		if *distributed {
			return a.join()
		}
		if launcher := cluster.Launched(); launcher.Size > 1 {
			a.noticef("%s started %d processes, and each does all the work alone; --distributed shares it", launcher.Name, launcher.Size)
		}
		return nil
	}
}

// After join, a command that fails ends the whole job.
func (a *app) join() (err error) {
	if a.world, err = joinWorld(); err != nil {
		return fmt.Errorf("--distributed: %w", err)
	}
	if a.threads == 0 {
		runtime.GOMAXPROCS(a.world.Threads())
	}
	return nil
}

// leads reports whether this is the process that reports and writes.
func (a *app) leads() bool { return a.world == nil || a.world.Rank() == 0 }

// silence drops the notes of a process that does not lead, which would repeat the leader's.
func (a *app) silence() (restore func()) {
	stderr := a.stderr
	if !a.leads() {
		a.stderr = io.Discard
	}
	return func() { a.stderr = stderr }
}

// speaker returns who an error is from. Most strike every process alike, so the
// others give the leader a moment to tell of it and end them.
func (a *app) speaker() string {
	if a.leads() {
		return "mlp"
	}
	time.Sleep(time.Second / 2)
	return fmt.Sprintf("mlp: rank %d", a.world.Rank())
}

// leave ends this process's part in the job, if it has one.
func (a *app) leave(status int) int {
	switch {
	case a.world == nil:
	case status != exitDone && !a.inStep: // the others may be waiting for this one
		a.world.Abort(status)
	default:
		if err := a.world.Leave(); err != nil {
			a.tell("mlp", err.Error())
			return exitFailed
		}
	}
	return status
}

// shareResumed hands the checkpoint that the leader has resumed to the other processes,
// which so need not see its file.
func (a *app) shareResumed(trainer *mlp.Trainer, resumed bool) error {
	if a.world == nil {
		return nil
	}
	var state bytes.Buffer
	if resumed {
		if err := trainer.Checkpoint(&state); err != nil {
			return err
		}
	}
	states, err := a.world.Gather(state.Bytes())
	if err != nil || a.leads() || len(states[0]) == 0 {
		return err
	}
	return trainer.Resume(bytes.NewReader(states[0]))
}

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
)

// Checkpoints take one part in this many of the time.
const checkpointShare = 50

// A first epoch that is longer than this gets a checkpoint inside it.
const longestWaitForFirst = 10 * time.Second

// checkpoints are --checkpoint and --resume. Without the former its methods do nothing.
type checkpoints struct {
	app    *app
	name   string
	resume bool

	out     *output
	unlock  func()
	trainer *mlp.Trainer
	due     time.Time
	written bool  // whether one has been tried
	failure error // of the last write
}

func (a *app) addCheckpointFlags(cmd *cobra.Command) *checkpoints {
	c, g := &checkpoints{app: a}, newGroup("Checkpoints")
	g.Var(path(&c.name), "checkpoint", "keep the run's state in `FILE`: after the first epoch, then for about 2% of the time, and on Ctrl-C")
	g.BoolVar(&c.resume, "resume", false, "carry on from --checkpoint, if it exists, to the same model as an unbroken run")
	g.addTo(cmd.Flags())
	return c
}

// check refuses, before any work, a file that cannot be written or would be lost.
func (c *checkpoints) check(model *output, inputs ...string) (err error) {
	if c.name == "" {
		if c.resume {
			return usagef("--resume needs --checkpoint, the file to resume from")
		}
		return nil
	}
	switch c.out, err = c.app.newOutputFor("--checkpoint", c.name, inputs...); {
	case err != nil:
		return err
	case c.out.file == "":
		return usagef("--checkpoint needs a regular file, which can be replaced and read again")
	case c.out.samePlace(model):
		return usagef("--checkpoint and -o are both %s; give each a name of its own", c.name)
	}
	if err := c.lock(); err != nil {
		return err
	}
	if c.exists() && !c.resume {
		return usagef("%s exists, and would be lost; pass --resume to carry on from it, or delete it to start afresh", c.name)
	}
	c.out.removeLeftovers()
	model.removeLeftovers()
	return nil
}

var errLocked = errors.New("another process holds the lock")

// lock keeps other runs from the checkpoint. That file is replaced at each write, so the
// lock is on one beside it.
func (c *checkpoints) lock() error {
	dir, prefix := c.out.temporaryPrefix()
	name := dir + strings.TrimSuffix(prefix, "-") + ".lock"
	unlock, err := lockFile(name)
	if errors.Is(err, errLocked) {
		return fmt.Errorf("another run is writing its checkpoints to %s; wait for it to end, or give --checkpoint another name", c.name)
	}
	if err != nil {
		return c.out.failed(err)
	}
	c.app.unfinished.Store(name, nil)
	c.unlock = func() {
		c.app.unfinished.Delete(name)
		unlock()
	}
	return nil
}

func (c *checkpoints) release() {
	if c.unlock != nil {
		c.unlock()
	}
}

func (c *checkpoints) exists() bool { return c.out.old != nil && c.out.old.Size() > 0 }

// samePlace reports whether two outputs, which need not exist yet, are one file.
func (o *output) samePlace(other *output) bool {
	dir, name := filepath.Split(o.file)
	otherDir, otherName := filepath.Split(other.file)
	here, _ := os.Stat(dir + ".")
	there, _ := os.Stat(otherDir + ".")
	return os.SameFile(o.old, other.old) || name == otherName && os.SameFile(here, there)
}

// begin resumes a new trainer if there is something to resume.
func (c *checkpoints) begin(trainer *mlp.Trainer) error {
	if c.out == nil {
		return nil
	}
	defer func() { c.trainer, c.due = trainer, time.Now().Add(longestWaitForFirst) }()
	if !c.exists() {
		if c.resume {
			c.app.noticef("there is no checkpoint in %s yet, so training starts from the beginning", c.name)
		}
		return trainer.Checkpoint(io.Discard) // the first reads the rows, for which Ctrl-C leaves no time
	}
	f, err := os.Open(c.out.file)
	if err == nil {
		err = trainer.Resume(f)
		_ = f.Close() // nothing was written
	}
	if err != nil {
		return fmt.Errorf("cannot resume from %s: %w", c.name, cause(err))
	}
	return nil
}

// tick writes a checkpoint if one is due.
func (c *checkpoints) tick(epochEnded bool) {
	if c.trainer != nil && (epochEnded && !c.written || time.Now().After(c.due)) {
		c.write()
	}
}

// write lets training go on if it fails: stopping would lose more.
func (c *checkpoints) write() {
	if c.trainer == nil {
		return
	}
	began, err := time.Now(), c.out.write(c.trainer.Checkpoint)
	if err != nil && c.failure == nil {
		c.app.tell("warning", fmt.Sprintf("no checkpoint was written (%v); the last one stays, and training goes on", err))
	}
	c.written, c.failure, c.due = true, err, began.Add(checkpointShare*time.Since(began))
}

// end returns what the command ends with, given what it would have otherwise.
func (c *checkpoints) end(err error, model *mlp.Model) error {
	if c.trainer != nil && c.failure == nil && model.History().Stop == mlp.StopInterrupted {
		c.app.noticef("the same command with --resume carries on from %s", c.name)
	}
	return cmp.Or(c.failure, err)
}

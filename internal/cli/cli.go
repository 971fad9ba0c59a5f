// Package cli is the mlp command. Each command has a file, and a line in commands.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/encode"
	"github.com/mlp/mlp/internal/limit"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/plaintext"
)

// commands lists the commands in the order of the help.
func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.trainCommand(),
		a.predictCommand(),
		a.evalCommand(),
		a.thresholdCommand(),
		a.compareCommand(),
		a.inspectCommand(),
		a.cvCommand(),
		a.tuneCommand(),
		a.explainCommand(),
		a.importanceCommand(),
		a.driftCommand(),
		a.plotCommand(),
		a.reportCommand(),
		a.importCommand(),
		a.exportCommand(),
		a.gradcheckCommand(),
		a.serveCommand(),
		a.playgroundCommand(),
		a.versionCommand(),
	}
}

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// An app is one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	out            *bufio.Writer // stdout; a failed write shows when run flushes it

	python *pythonCaller // nil for any other caller

	args    []string
	json    bool
	threads int
	memory  limit.Limit
	world   world // with --distributed
	inStep  bool  // every process of the world has come to the end of training

	started bool   // the command line was understood
	liftCap func() // ends the cap on memory that was then set
	// graceful is set by a command that has something to save when interrupted, and
	// that watches its context. Any other is abandoned at once.
	graceful   atomic.Bool
	unfinished sync.Map // the names of temporary files
}

// Main runs the process's command line, and returns its exit status.
func Main() int {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	a, status := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, python: callerFromEnvironment()}, make(chan int, 1)
	go func() { status <- a.leave(a.run(ctx, os.Args[1:])) }()
	for {
		select {
		case s := <-status:
			return s
		case <-signals:
			if ctx.Err() != nil || !a.graceful.Load() {
				a.removeUnfinished()
				return exitInterrupted
			}
			cancel()
		}
	}
}

func (a *app) run(ctx context.Context, args []string) int {
	a.args, a.out = args, bufio.NewWriterSize(a.stdout, 1<<16)
	root := a.root()
	root.SetArgs(append([]string{}, args...)) // cobra takes nil to mean os.Args
	cmd, err := root.ExecuteContextC(ctx)
	if a.liftCap != nil {
		a.liftCap()
	}
	if failed := a.out.Flush(); err == nil && failed != nil {
		err, a.started = fmt.Errorf("cannot write to standard output: %w", cause(failed)), true
	}
	if err == nil {
		return exitDone
	}
	if errors.Is(err, context.Canceled) {
		a.tell("mlp", "interrupted")
		return exitInterrupted
	}
	if bad, ok := errors.AsType[*mlp.ConfigError](err); ok {
		err = usagef("%s %s", flagFor(bad.Field), bad.Problem)
	}
	a.tell(a.speaker(), a.surface().Word(err))
	if _, ok := errors.AsType[usageError](err); ok || !a.started {
		_, _ = fmt.Fprintf(a.stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	return exitFailed
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "mlp COMMAND", Long: overview, Example: firstSteps,
		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
		Args:              knownCommand,
		RunE:              func(*cobra.Command, []string) error { return usagef("give a command, such as: mlp train example:iris") },
		PersistentPreRun: func(*cobra.Command, []string) {
			a.liftCap = a.memory.Enforce()
			if a.started = true; a.threads > 0 {
				runtime.GOMAXPROCS(min(a.threads, runtime.GOMAXPROCS(0)))
			}
		},
	}
	root.SetOut(a.out)
	root.SetErr(a.stderr)
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { a.printf("%s", briefHelp(cmd)) })
	general := newGroup("General")
	general.BoolVar(&a.json, "json", false, "print one JSON object instead of text")
	general.Var(atLeast(&a.threads, 1), "threads", "use at most `N` cores (default: all); results do not depend on it")
	general.BoolP("help", "h", false, "show this help")
	general.addTo(root.PersistentFlags())
	for _, cmd := range a.commands() {
		cmd.Flags().SortFlags = false
		root.AddCommand(cmd)
	}
	root.SetHelpCommand(a.helpCommand(root))
	return root
}

func knownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return usagef("there is no command %q; did you mean %s?", args[0], near[0])
	}
	return usagef("there is no command %q", args[0])
}

// A usageError is a command line that is wrong whatever the files hold.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// arguments accepts exactly the named arguments, or more if the last name ends in "...".
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		stray := slices.IndexFunc(args, func(arg string) bool {
			_, err := os.Stat(arg)
			return err != nil && (arg == "true" || arg == "false")
		})
		switch {
		case stray >= 0:
			return usagef("%q is not a file; a flag that is on or off takes its value after an equals sign, as in --no-bias=%[1]s", args[stray])
		case len(args) < len(names):
			return usagef("%s is missing; the form is: mlp %s", strings.TrimSuffix(names[len(args)], "..."), cmd.Use)
		case len(args) > len(names) && (len(names) == 0 || !strings.HasSuffix(names[len(names)-1], "...")):
			return usagef("%q is one argument too many; the form is: mlp %s", args[len(names)], cmd.Use)
		}
		return nil
	}
}

// printf writes a result. Users' text in it must have been through plaintext or %q.
func (a *app) printf(format string, args ...any) { _, _ = fmt.Fprintf(a.out, format, args...) }

// tell writes a line to standard error, where a failure has nowhere to be reported.
func (a *app) tell(kind, line string) {
	_, _ = fmt.Fprintf(a.stderr, "%s: %s\n", kind, plaintext.Terminal(line))
}

func (a *app) notice(lines ...string) {
	for _, line := range lines {
		a.tell("note", line)
	}
}

// notify words the library's notices for the command line.
func (a *app) notify(notices ...*message.Message) { a.notice(a.surface().Lines(notices)...) }

func (a *app) notifyOfSurprises(s mlp.Surprises) { a.notify(encode.ReportOf(s).Notices()...) }

func (a *app) noticef(format string, args ...any) { a.notice(fmt.Sprintf(format, args...)) }

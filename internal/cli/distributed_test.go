//go:build linux && !static

package cli

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// mpirun returns a job that stays within this machine. The transport is vader, which
// is shared memory, or tcp.
func mpirun(t *testing.T, ranks int, transport, command string) (cmd *exec.Cmd, stdout, stderr *bytes.Buffer) {
	t.Helper()
	if _, err := exec.LookPath("mpirun"); err != nil {
		t.Skip("there is no mpirun; install Open MPI, on Debian as openmpi-bin")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Second)
	t.Cleanup(cancel)
	cmd = exec.CommandContext(ctx, "mpirun", strings.Fields(fmt.Sprintf("-n %d --timeout 90 --allow-run-as-root --oversubscribe --bind-to none "+
		"--mca mpi_yield_when_idle 1 --mca btl_tcp_if_include lo --mca pml ob1 --mca btl self,%s mlp %s --distributed",
		ranks, transport, command))...)
	if five := os.Getenv("MLP_TEST_OPENMPI5"); five == "" || !strings.HasPrefix(cmd.Path, five) { // version 5 refuses this
		cmd.Args = slices.Insert(cmd.Args, 1, "--mca", "oob_tcp_if_include", "lo")
	}
	stdout, stderr = &bytes.Buffer{}, &bytes.Buffer{}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, stderr, 5*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd, stdout, stderr
}

func mpirunOK(t *testing.T, ranks int, transport, command string) (stdout, stderr string) {
	t.Helper()
	cmd, out, notes := mpirun(t, ranks, transport, command)
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v: %s", command, err, notes)
	}
	return out.String(), notes.String()
}

// writeShards writes all.csv, and its rows by class as part-0.csv to part-2.csv.
func writeShards(t *testing.T) {
	t.Chdir(t.TempDir())
	random, all, parts := rand.New(rand.NewPCG(1, 2)), "x,y,class\n", slices.Repeat([]string{"x,y,class\n"}, 3)
	for range 601 {
		x, y := random.NormFloat64(), random.NormFloat64()
		class := slices.Index([]float64{x, y, 0}, max(x, y, 0))
		line := fmt.Sprintf("%.4f,%.4f,%c\n", x, y, 'a'+class)
		all, parts[class] = all+line, parts[class]+line
	}
	writeFile(t, "all.csv", all)
	for i, part := range parts {
		writeFile(t, fmt.Sprintf("part-%d.csv", i), part)
	}
}

func TestDistributedTrainingEqualsOneProcess(t *testing.T) {
	const train = "train all.csv --preset plain --activation tanh --scale standard --in-order --batch 100 --epochs 3"
	outputs := func() []string {
		return strings.FieldsFunc(mlpOK(t, "predict", "model.mlp", "all.csv", "--proba"), func(r rune) bool { return r == ',' || r == '\n' })
	}
	writeShards(t)
	mlpOK(t, strings.Fields(train)...)
	want := outputs()
	for _, ranks := range []int{2, 3} {
		for _, transport := range []string{"vader", "tcp"} {
			t.Run(fmt.Sprint(ranks, transport), func(t *testing.T) {
				writeFile(t, "model.mlp", "")
				if stdout, stderr := mpirunOK(t, ranks, transport, train); strings.Count(stdout, "Wrote") != 1 || strings.Count(stderr, "the task is") != 1 {
					t.Errorf("not just one rank reports:\n%s%s", stdout, stderr)
				}
				for i, cell := range outputs() {
					got, _ := strconv.ParseFloat(cell, 64)
					if p, err := strconv.ParseFloat(want[i], 64); err == nil && !(math.Abs(got-p) < 1e-5) {
						t.Fatalf("a probability is %v, but %v from one process", got, p)
					}
				}
			})
		}
	}
}

func TestDistributedPredictionSharesOutTheFiles(t *testing.T) {
	writeShards(t)
	mlpOK(t, "train", "part-*.csv", "--preset", "plain", "--epochs", "5")
	mpirunOK(t, 2, "vader", "predict model.mlp part-*.csv --proba -o answers")
	for _, name := range []string{"part-0.csv", "part-1.csv", "part-2.csv"} {
		if readFile(t, "answers/"+name) != mlpOK(t, "predict", "model.mlp", name, "--proba") {
			t.Errorf("the answers for %s differ", name)
		}
	}
}

func TestDistributedJobEndsWithTheErrorOfARank(t *testing.T) {
	writeShards(t)
	writeFile(t, "part-1.csv", "x,y,class\n"+strings.Repeat("1,2,b\n", 100)+"1,2,b,4\n")
	cmd, _, stderr := mpirun(t, 2, "vader", "train part-*.csv")
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != exitFailed || !strings.Contains(stderr.String(), "mlp: rank 1: part-1.csv:102: the row has 4 cells") {
		t.Errorf("%v: %s", cmd.ProcessState, stderr)
	}
}

// children returns the processes that one has started.
func children(pid int) (pids []int) {
	tasks, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	for _, task := range tasks {
		list, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%s/children", pid, task.Name()))
		for field := range strings.FieldsSeq(string(list)) {
			child, _ := strconv.Atoi(field)
			pids = append(pids, child)
		}
	}
	return pids
}

// startUntilCheckpoint returns once the file run is there, or the job has ended.
func startUntilCheckpoint(t *testing.T, cmd *exec.Cmd) <-chan error {
	t.Helper()
	ended := make(chan error, 1)
	start(t, cmd)
	go func() { ended <- cmd.Wait() }()
	for _, err := os.Stat("run"); err != nil && len(ended) == 0; _, err = os.Stat("run") {
		time.Sleep(time.Millisecond)
	}
	return ended
}

func TestDistributedJobEndsCleanlyOnASignalUnderEitherOpenMPI(t *testing.T) {
	for _, version := range []string{"the system's", "5"} {
		t.Run(version, func(t *testing.T) {
			if version == "5" { // its library is on no path, while that of another may be
				t.Setenv("PATH", openMPI5(t)+"/bin:"+os.Getenv("PATH"))
			}
			writeShards(t)
			cmd, stdout, stderr := mpirun(t, 2, "vader", "train part-*.csv --preset plain --epochs 1000000 --checkpoint run")
			ended := startUntilCheckpoint(t, cmd)
			if ranks := children(cmd.Process.Pid); len(ranks) == 2 {
				_ = syscall.Kill(ranks[1], syscall.SIGINT) // a failure shows below
			}
			<-ended
			if cmd.ProcessState.ExitCode() != exitInterrupted || strings.Contains(stderr.String(), "MPI_ABORT") ||
				strings.Count(stdout.String(), "Wrote") != 1 {
				t.Errorf("%v: %s%s", cmd.ProcessState, stdout, stderr)
			}
		})
	}
}

func openMPI5(t *testing.T) (prefix string) {
	t.Helper()
	if prefix = os.Getenv("MLP_TEST_OPENMPI5"); prefix == "" {
		t.Skip("MLP_TEST_OPENMPI5 names no installation of Open MPI 5")
	}
	return prefix
}

func TestEveryLaunchersCopiesAreToldThatTheyWorkAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, variable := range []string{"SLURM_STEP_NUM_TASKS", "PMI_SIZE", "OMPI_COMM_WORLD_SIZE"} { // each outranks the last
		size := strconv.Itoa(len(variable))
		t.Setenv(variable, size)
		if _, notes, _ := runMLP(t.Context(), "train", "example:xor", "--epochs", "1"); !strings.Contains(notes, "started "+size+" processes") {
			t.Errorf("with %s: %s", variable, notes)
		}
	}
}

func TestDistributedJobResumesAfterARankIsKilled(t *testing.T) {
	const train = "train part-*.csv --hidden 16 --batch 64 --epochs 100"
	writeShards(t)
	mpirunOK(t, 2, "vader", train+" -o unbroken.mlp")
	cmd, _, stderr := mpirun(t, 2, "vader", train+" --checkpoint run")
	ended := startUntilCheckpoint(t, cmd)
	ranks := children(cmd.Process.Pid)
	if len(ranks) == 2 {
		_ = syscall.Kill(ranks[1], syscall.SIGKILL) // it may have ended
	}
	if err := <-ended; err == nil {
		t.Skipf("the job ended before one of its ranks %v could be killed", ranks)
	} else if !strings.Contains(stderr.String(), "signal 9") {
		t.Fatalf("%v: %s", err, stderr)
	}
	if _, notes := mpirunOK(t, 2, "vader", train+" --checkpoint run --resume"); !strings.Contains(notes, "checkpoint's run ended") && !strings.Contains(notes, "resuming in epoch") {
		t.Errorf("it did not resume: %s", notes)
	}
	if readFile(t, "model.mlp") != readFile(t, "unbroken.mlp") {
		t.Error("the resumed job's model is not the unbroken one's")
	}
}

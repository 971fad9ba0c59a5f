package mpi

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Jobs of several ranks are tested through the command, in internal/cli.

func TestAMissingLibraryIsNamed(t *testing.T) {
	if _, err := load(filepath.Join(t.TempDir(), libraryName)); err == nil || !strings.Contains(err.Error(), "there is no Open MPI library") {
		t.Errorf("the error is %v", err)
	}
}

func TestAProcessWithNoLauncherIsToldOfOne(t *testing.T) {
	if _, err := load(libraryName); err != nil {
		t.Skip(err)
	}
	for _, name := range []string{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK"} {
		t.Setenv(name, "")
	}
	if _, err := Join(); err == nil || !strings.Contains(err.Error(), "start it with mpirun") {
		t.Errorf("the error is %v", err)
	}
}

// Each process would otherwise train alone, and all would write the same file.
func TestAnotherMPIsLauncherIsRefused(t *testing.T) {
	if _, err := load(libraryName); err != nil {
		t.Skip(err)
	}
	if joined.Load() {
		t.Skip("a process can join only once")
	}
	t.Setenv("PMI_RANK", "0")
	t.Setenv("PMI_SIZE", "2")
	t.Setenv("OMPI_MCA_ess_singleton_isolated", "1") // no daemon is left behind
	if _, err := Join(); err == nil || !strings.Contains(err.Error(), "started 2 processes") {
		t.Errorf("the error is %v", err)
	}
}

// rankOf runs this test again as the one rank of a job of Open MPI 5, and reports whether
// this process is that rank. The wrapper is a command that mpirun starts the rank through.
func rankOf(t *testing.T, wrapper ...string) bool {
	t.Helper()
	if os.Getenv("OMPI_COMM_WORLD_SIZE") != "" {
		return true
	}
	prefix := os.Getenv("MLP_TEST_OPENMPI5")
	if prefix == "" {
		t.Skip("MLP_TEST_OPENMPI5 names no installation of Open MPI 5")
	}
	args := strings.Fields("-n 1 --timeout 60 --allow-run-as-root --bind-to none " +
		"--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any --mca btl self " +
		"-x UCX_TLS=self -x UCX_HANDLE_ERRORS=bt") // the default of UCX, though not of every build
	args = append(append(args, wrapper...), os.Args[0], "-test.v", "-test.run", "^"+t.Name()+"$")
	out, err := exec.CommandContext(t.Context(), prefix+"/bin/mpirun", args...).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Errorf("%v: %s", err, out)
	}
	return false
}

// UCX takes over the signal for a bad address as soon as it is loaded.
func TestAPanicCanStillBeRecovered(t *testing.T) {
	if !rankOf(t) {
		return
	}
	world, err := Join()
	if err != nil {
		t.Fatal(err)
	}
	if mapped, _ := os.ReadFile("/proc/self/maps"); !strings.Contains(string(mapped), "libucs") {
		t.Error("UCX is not loaded")
	}
	defer func() {
		if fault, err := recover(), world.Leave(); fault == nil || err != nil {
			t.Errorf("recovered %v, and left with %v", fault, err)
		}
	}()
	var none *World
	t.Log(none.Rank())
}

func TestAWorldSmallerThanMpirunsIsRefused(t *testing.T) {
	if !rankOf(t, "env", "OMPI_COMM_WORLD_SIZE=2") {
		return
	}
	if _, err := Join(); err == nil || !strings.Contains(err.Error(), "started 2 processes, but "+os.Getenv("MLP_TEST_OPENMPI5")) {
		t.Errorf("the error is %v", err)
	}
}

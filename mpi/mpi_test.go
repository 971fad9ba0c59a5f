package mpi

import (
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

package cluster

import (
	"os"
	"strconv"
)

// A Launcher is a program that starts several copies of a process.
type Launcher struct {
	Name string
	Size int // the number of copies; 0 if no launcher started this process

	// Advice is for when MPI does not see them all.
	Advice string
}

// Launched returns the launcher of this process. An mpirun inside a Slurm job starts its
// daemons with srun, whose variables then count machines, so srun comes last.
func Launched() Launcher {
	for _, known := range []struct{ variable, name, advice string }{
		{"OMPI_COMM_WORLD_SIZE", "mpirun", "the library belongs to another Open MPI; put the lib directory of mpirun's own first in LD_LIBRARY_PATH"},
		{"PMI_SIZE", "a PMI launcher, such as MPICH's mpiexec,", "use Open MPI's mpirun, or srun --mpi=pmix"},
		{"SLURM_STEP_NUM_TASKS", "srun", "pass srun --mpi=pmix, or use mpirun"},
	} {
		if size, _ := strconv.Atoi(os.Getenv(known.variable)); size > 0 {
			return Launcher{known.name, size, known.advice}
		}
	}
	return Launcher{}
}

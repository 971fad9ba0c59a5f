package limit

import (
	"math"
	"testing"
	"testing/fstest"
)

func TestTheLeastLimitAboveTheProcessCounts(t *testing.T) {
	const top, none1 = "sys/fs/cgroup/", "9223372036854771712"
	for name, c := range map[string]struct {
		groups string
		files  map[string]string
		want   int64
	}{
		"a Slurm job, version 2": {"0::/slurm/job_7/step_0/task_0\n", map[string]string{
			"slurm/job_7/memory.max": "4000", "slurm/job_7/step_0/memory.max": "5000",
			"slurm/job_7/step_0/task_0/memory.max": "max", "slurm/job_8/memory.max": "1",
		}, 4000},
		"a Slurm job, version 1": {"5:cpu:/other\n4:hugetlb,memory:/slurm/job_7/step_0\n0::/\n", map[string]string{
			"memory/memory.limit_in_bytes": none1, "memory/slurm/job_7/memory.limit_in_bytes": "3000",
			"memory/slurm/job_7/step_0/memory.limit_in_bytes": none1, "memory/other/memory.limit_in_bytes": "1",
		}, 3000},
		"a systemd unit with MemoryHigh": {"0::/system.slice/a:b.service\n", map[string]string{
			"system.slice/a:b.service/memory.high": "2000", "system.slice/a:b.service/memory.max": "2500",
		}, 2000},
		"a container that shows the host's path": {"4:memory:/docker/f00\n", map[string]string{
			"memory/memory.limit_in_bytes": "1000",
		}, 1000},
		"a group outside the namespace": {"0::/../../elsewhere\n", map[string]string{"memory.max": "500"}, 500},
		"no limit":                      {"0::/user.slice\n", map[string]string{"user.slice/memory.max": "max"}, math.MaxInt64},
	} {
		root := fstest.MapFS{"proc/self/cgroup": {Data: []byte(c.groups)}}
		for file, text := range c.files {
			root[top+file] = &fstest.MapFile{Data: []byte(text + "\n")}
		}
		if got := controlGroupLimit(root); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}

package limit

import (
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
)

// controlGroupLimit returns the least memory limit of the process's control group and of
// those above it. Slurm and systemd set theirs on an ancestor. A container shows only its
// own part of the tree, so groups that are not there are passed over.
func controlGroupLimit(root fs.FS) int64 {
	least := int64(math.MaxInt64)
	climb := func(mount, group string, files ...string) {
		for folder := path.Join(mount, path.Clean("/"+group)); len(folder) >= len(mount); folder = path.Dir(folder) {
			for _, file := range files {
				text, _ := fs.ReadFile(root, path.Join(folder, file)) // an absent file, like "max", means no limit
				if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil {
					least = min(least, bytes)
				}
			}
		}
	}
	var version1, version2 string
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup") // without it, only the top group is read
	for line := range strings.Lines(string(memberships)) {
		_, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ":") // ID:CONTROLLERS:GROUP
		switch controllers, group, _ := strings.Cut(rest, ":"); {
		case controllers == "":
			version2 = group
		case slices.Contains(strings.Split(controllers, ","), "memory"):
			version1 = group
		}
	}
	climb("sys/fs/cgroup/memory", version1, "memory.limit_in_bytes")
	climb("sys/fs/cgroup", version2, "memory.max", "memory.high") // past the second, the process all but stops
	return least
}

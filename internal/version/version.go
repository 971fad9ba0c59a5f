// Package version says which version of this module is in the running program.
package version

import (
	"runtime/debug"
	"slices"
)

const (
	modulePath = "github.com/mlp/mlp"
	unknown    = "(devel)"
)

// String returns a tag or a pseudo-version, with "+dirty" if files had changed since
// that commit. It is "(devel)" where Go recorded none, as under go run in a clone.
func String() string {
	build, ok := debug.ReadBuildInfo()
	if !ok {
		return unknown
	}
	return of(build)
}

func of(build *debug.BuildInfo) string {
	for _, module := range slices.Concat([]*debug.Module{&build.Main}, build.Deps) {
		if module.Path != modulePath {
			continue
		}
		if module.Replace != nil { // the version that was asked for is not the one linked
			module = module.Replace
		}
		if module.Version != "" {
			return module.Version
		}
	}
	return unknown
}

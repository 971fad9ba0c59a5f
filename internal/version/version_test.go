package version

import (
	"runtime/debug"
	"testing"
)

func TestTheVersionIsThatOfTheCodeLinked(t *testing.T) {
	const ours, host = "mod\t" + modulePath, "mod\texample.com/shop\tv9.0.0\t\n"
	for info, want := range map[string]string{
		ours + "\tv1.2.0\th1:x\n":                        "v1.2.0",
		ours + "\tv1.2.0+dirty\t\n":                      "v1.2.0+dirty",
		ours + "\t(devel)\t\n":                           "(devel)",
		ours + "\tv1.2.0\n=>\t../mlp\t(devel)\t\n":       "(devel)",
		ours + "\tv1.2.0\n=>\tfork.org/mlp\tv1.3.0\t\n":  "v1.3.0",
		host + "dep\t" + modulePath + "\tv1.1.0\th1:x\n": "v1.1.0",
		host: "(devel)",
	} {
		build, err := debug.ParseBuildInfo(info)
		if err != nil {
			t.Fatal(err)
		}
		if got := of(build); got != want {
			t.Errorf("%q gives %s, not %s", info, got, want)
		}
	}
}

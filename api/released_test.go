package api_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/testapi"
)

// testdata/released has the lists of this commit, so that the check needs no git history.
const releasedCommit = "5fbc38d"

// Each digest is that of: git show 5fbc38d:api/NAME | sha256sum
var releasedDigests = map[string]string{
	"go.txt":     "638ba5991e72b4a263c41f5fb7e09e813f34238253a670f98285aa751cb4e74b",
	"flags.txt":  "e91bc9554b2012d959e4e641cdb10b6421252672f8a79ac12602c785d131745d",
	"routes.txt": "936a1318ea6da0b4b5336ce3b840780b312ede6ccb2ea3191ae3bfa89f1fc594",
}

func TestTheListsKeepEveryReleasedPromise(t *testing.T) {
	for name, want := range releasedDigests {
		released := testapi.Read(t, "testdata/released/"+name)
		digest := sha256.Sum256([]byte(strings.Join(released, "\n") + "\n"))
		if fmt.Sprintf("%x", digest) != want {
			t.Errorf("testdata/released/%s is not the list of commit %s; restore it", name, releasedCommit)
		}
		if lost := testapi.Without(released, testapi.Read(t, name)); lost != "" {
			t.Errorf("%s has lost promises of commit %s; restore them, and what they name:\n%s",
				name, releasedCommit, lost)
		}
	}
}

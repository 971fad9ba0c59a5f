package source_test

import (
	"strings"
	"testing"

	"github.com/mlp/mlp/internal/source"
	"github.com/mlp/mlp/internal/testtable"
)

func TestADescriptionNamesClassesThatDifferInCase(t *testing.T) {
	d, err := source.Describe("-", source.Options{Stdin: strings.NewReader("x,y\n1,yes\n5,Yes\n3,no\n")})
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(testtable.Told(d.Notices()), `both "Yes" and "yes"`) {
		t.Errorf("the notices are %q", d.Notices())
	}
}

package testtable

import (
	"fmt"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// Told returns what the command would print for an error, for notices, or for the
// notices of a table or a set. Anything else is printed as it is.
func Told(what any) string {
	switch what := what.(type) {
	case error:
		return message.Command.Word(what)
	case []*message.Message:
		return strings.Join(message.Command.Lines(what), "\n")
	case *data.Table:
		return Told(tabular.Of(what).Notices())
	case *data.Set:
		return Told(tabular.OfSet(what).Notices())
	}
	return fmt.Sprint(what)
}

package cli

import (
	"testing"

	"github.com/spf13/pflag"

	"github.com/mlp/mlp/internal/testapi"
)

func TestTheCommandsKeepTheirPromises(t *testing.T) {
	var present []string
	root := (&app{}).root()
	for _, cmd := range append(root.Commands(), root) {
		present = append(present, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			value := " VALUE"
			if f.NoOptDefVal != "" {
				value = ""
			}
			if present = append(present, cmd.CommandPath()+" --"+f.Name+value); f.Shorthand != "" {
				present = append(present, cmd.CommandPath()+" -"+f.Shorthand+value)
			}
		})
	}
	testapi.Check(t, "../../api/flags.txt", present, *update)
}

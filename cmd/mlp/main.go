// Command mlp trains, inspects and runs multilayer perceptrons.
package main

import (
	"os"

	"github.com/mlp/mlp/internal/cli"
)

func main() { os.Exit(cli.Main()) }

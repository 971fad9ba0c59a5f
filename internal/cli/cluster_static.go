//go:build static

package cli

import "errors"

func joinWorld() (world, error) {
	return nil, errors.New("this mlp is a static build, which cannot load Open MPI; build it without -tags static")
}

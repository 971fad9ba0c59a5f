//go:build !static

package cli

import "github.com/mlp/mlp/mpi"

func joinWorld() (world, error) {
	w, err := mpi.Join()
	if err != nil {
		return nil, err
	}
	return w, nil
}

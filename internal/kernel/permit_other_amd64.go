//go:build !linux

package kernel

import "errors"

func permitAMX() error { return errors.New("mlp can ask for that only on Linux") }

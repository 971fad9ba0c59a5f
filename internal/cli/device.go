package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
)

const deviceUsage = "train on `DEVICE`: cpu, or cuda or cuda:N for an NVIDIA GPU (not yet run on hardware)"

func device(value *mlp.Device) parser {
	return func(text string) (err error) {
		switch text = strings.ToLower(text); text {
		case "cpu":
			*value = nil
			return nil
		case "cuda":
			text = "cuda:0"
		}
		digits, isCUDA := strings.CutPrefix(text, "cuda:")
		number, err := strconv.ParseUint(digits, 10, 16)
		if !isCUDA || err != nil {
			return errors.New("the choices are cpu, cuda, and cuda:N for the GPU numbered N")
		}
		*value, err = cudaDevice(int(number))
		return err
	}
}

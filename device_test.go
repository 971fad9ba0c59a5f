package mlp_test

import (
	"errors"
	"testing"

	"github.com/mlp/mlp"
)

type homemadeDevice struct{}

func (homemadeDevice) String() string        { return "homemade" }
func (homemadeDevice) Name() (string, error) { return "homemade", nil }

func TestADeviceThatCannotTrainIsRefusedByName(t *testing.T) {
	_, err := mlp.Fit(t.Context(), irisSet(), mlp.Config{Device: homemadeDevice{}})
	if refusal, ok := errors.AsType[*mlp.ConfigError](err); !ok || refusal.Field != "Device" {
		t.Errorf("the error is %v, want one that names Device", err)
	}
}

package mlp_test

import (
	"fmt"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/example"
)

func ExampleConfig_Override() {
	set, _ := example.Load("iris", 0, 0)
	auto := mlp.Auto(set)
	c, _ := auto.Override(mlp.Config{Optimizer: mlp.SGD}, "Dropout")
	fmt.Println(auto.Optimizer, auto.Rate, auto.Dropout)
	fmt.Println(c.Optimizer, c.Rate, c.Dropout) // a Rate of 0 is SGD's own
	// Output:
	// adamw 0.007 0.12
	// sgd 0 0
}

func TestAnOverrideWithoutEffectIsRefusedInTheLibrarysWords(t *testing.T) {
	_, err := mlp.Config{}.Override(mlp.Config{HuberDelta: 2})
	wantErrorSaying(t, err, `Config.HuberDelta needs Config.Loss = "huber"`)
	_, err = mlp.Config{}.Override(mlp.Config{}, "dropout")
	wantErrorSaying(t, err, `"dropout" is not a field`)
}

package cli

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mlp/mlp"
)

func TestEveryConfigFieldHasAFlag(t *testing.T) {
	train, _, err := (&app{}).root().Find([]string{"train"})
	if err != nil {
		t.Fatal(err)
	}
	for field := range reflect.TypeFor[mlp.Config]().Fields() {
		if name := flagFor(field.Name); field.Type.Kind() != reflect.Func && train.Flag(name[2:]) == nil {
			t.Errorf("train has no flag for Config.%s; add it to settings", field.Name)
		}
	}
}

func trainedConfig(t *testing.T, args ...string) mlp.Config {
	t.Helper()
	var result struct{ Config mlp.Config }
	args = append([]string{"train", "example:moons:60", "--json", "-o", filepath.Join(t.TempDir(), "m.mlp")}, args...)
	if err := json.Unmarshal([]byte(mlpOK(t, args...)), &result); err != nil {
		t.Fatal(err)
	}
	return result.Config
}

func TestEveryFlagOverridesEveryPreset(t *testing.T) {
	flags := []string{
		"hidden none", "hidden 3,2", "activation tanh", "no-bias", "initializer scaled", "ensemble 2", "scale minmax", "poly 2",
		"learn-scale", "loss squared", "loss softmax", "loss perceptron", "sum-loss", "label-smoothing 0.2", "l2 0.5",
		"class-weight balanced", "class-weight 1=2", "optimizer sgd", "optimizer nesterov", "optimizer adam", "optimizer adamw",
		"optimizer lbfgs", "fade", "in-order", "holdout 0.3", "patience 2",
		"lr 0.0002", "schedule cosine", "batch 7", "batch full", "momentum 0.5", "dropout 0.25", "weight-decay 0.125",
	}
	notForLBFGS := flags[slices.Index(flags, "lr 0.0002"):]
	for _, preset := range mlp.Presets() {
		for _, flag := range flags {
			args := append([]string{"--preset", preset, "--epochs", "2", "--hidden", "4"}, strings.Fields("--"+flag)...)
			if (preset == "course" || preset == "logistic") && slices.Contains(notForLBFGS, flag) {
				args = append(args, "--optimizer", "sgd")
			}
			if preset == "perceptron" && flag == "loss squared" { // which diverges at that preset's rate of 1
				args = append(args, "--lr", "0.01")
			}
			used := " " + strings.Join(flagsFor(trainedConfig(t, args...), mlp.Config{}), " ") + " "
			if !strings.Contains(used, " --"+flag+" ") {
				t.Errorf("--preset %s --%s trained with%s", preset, flag, used)
			}
		}
	}
}

func TestAnOptimizerComesWithItsOwnDefaults(t *testing.T) {
	c := trainedConfig(t, "--epochs", "1", "--optimizer", "sgd")
	if c.Rate != 0.01 || c.Momentum != 0 || c.Beta2 != 0 || c.WeightDecay != 0 || c.LayerRates {
		t.Errorf("auto's settings for AdamW reached SGD: %+v", c)
	}
	if c := trainedConfig(t, "--epochs", "1", "--optimizer", "sgd", "--lr", "0.5"); c.Rate != 0.5 {
		t.Errorf("the rate is %v, not the flag's", c.Rate)
	}
}

func TestAGivenZeroIsZero(t *testing.T) {
	c := trainedConfig(t, "--epochs", "5", "--hidden", "4", "--holdout", "0", "--dropout", "0", "--weight-decay", "0", "--label-smoothing", "0", "--fade=false")
	if c.Holdout != 0 || c.Reserve != 0 || c.Dropout != 0 || c.WeightDecay != 0 || c.LabelSmoothing != 0 || c.Fade {
		t.Errorf("a default took the place of a zero: %+v", c)
	}
	if c := trainedConfig(t, "--epochs", "1", "--optimizer", "nesterov", "--momentum", "0"); c.Momentum != 0 {
		t.Errorf("the momentum is %v", c.Momentum)
	}
	for _, flag := range []string{"--epochs", "--lr", "--batch", "--ensemble", "--beta2", "--momentum", "--huber-delta", "--poly", "--hidden", "--threads", "--threshold"} {
		_, stderr, exit := runMLP(t.Context(), "train", "example:xor", "-o", filepath.Join(t.TempDir(), "m.mlp"), flag, "0")
		if exit != exitUsage || !strings.Contains(stderr, flag) {
			t.Errorf("%s 0: exit status %d: %s", flag, exit, stderr)
		}
	}
}

func TestInspectedSettingsTrainTheSameModel(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, preset := range mlp.Presets() {
		mlpOK(t, "train", "example:moons:60", "--preset", preset, "--epochs", "5", "--seed", "3", "-o", "a.mlp")
		_, settings, _ := strings.Cut(mlpOK(t, "inspect", "a.mlp"), "\nsettings")
		settings, _, _ = strings.Cut(settings, "\n")
		mlpOK(t, append([]string{"train", "example:moons:60", "--preset", "plain", "-o", "b.mlp"}, strings.Fields(settings)...)...)
		if readFile(t, "a.mlp") != readFile(t, "b.mlp") {
			t.Errorf("%s: the model differs under%s", preset, settings)
		}
	}
}

func TestTunedFlagsTrainTheSameModel(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, flags := range []string{"--hidden 8 --lr 0.00001", "--preset plain --no-bias --seed 4", "--preset course", "--hidden 8 --valid example:moons:50 --weight-decay 0"} {
		var result struct {
			Flags []string
			Best  int `json:"best_trial"`
		}
		stdout := mlpOK(t, append([]string{"tune", "example:moons:100", "--trials", "10", "--epochs", "10", "--json", "-o", "a.mlp"}, strings.Fields(flags)...)...)
		if err := json.Unmarshal([]byte(stdout), &result); err != nil {
			t.Fatal(err)
		}
		mlpOK(t, append([]string{"train", "example:moons:100", "-o", "b.mlp"}, result.Flags...)...)
		if readFile(t, "a.mlp") != readFile(t, "b.mlp") {
			t.Errorf("tune %s: trial %d differs from train %v", flags, result.Best, result.Flags)
		}
	}
}

package playground

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
)

// settings are the page's controls, under the names of mlp train's flags. One that is
// absent is the preset's.
type settings map[string]string

func (s settings) seed() (uint64, error) {
	seed, err := strconv.ParseUint(cmp.Or(s["seed"], "0"), 10, 64)
	if err != nil {
		return 0, fmt.Errorf("the seed is %.40q; it must be a whole number, 0 or more", s["seed"])
	}
	return seed, nil
}

// labels are the page's names for the settings that a message may advise.
var labels = map[string]string{
	"initializer": "First weights", "scale": "Input scaling", "poly": "Input degree",
	"loss": "Loss", "optimizer": "Optimizer", "lr": "Rate", "l2": "L2",
}

// page words messages with the page's controls, and leaves out advice that needs another.
var page = message.Surface{And: " and ", Setting: func(s message.Setting) string {
	if label := labels[s.Flag]; label == "" || len(s.Values) == 0 {
		return label
	}
	return fmt.Sprintf("%s “%v”", labels[s.Flag], s.Values[0])
}}

// config returns the preset with the settings on top, as mlp train puts its flags. It
// is for one network, since one is drawn.
func (s settings) config(set *data.Set, seed uint64) (mlp.Config, error) {
	c, err := mlp.Preset(cmp.Or(s["preset"], "plain"), set)
	if err != nil {
		return c, err
	}
	changes, err := s.changes()
	if err != nil {
		return c, err
	}
	changes.Seed, changes.Threads = seed, 1
	if c.Ensemble > 1 || c.Effort > 0 { // the page draws one network
		changes.Ensemble = 1
	}
	if c.Hidden != nil && len(c.Hidden) == 0 && len(changes.Hidden) > 0 {
		// The preset's activation was not chosen for hidden units. A few of tanh get stuck least often.
		c.Activation = mlp.Tanh
	}
	var zeroable []string
	for key, field := range map[string]string{"dropout": "Dropout", "l2": "L2", "no-bias": "NoBias"} {
		if s[key] != "" {
			zeroable = append(zeroable, field)
		}
	}
	if c, err = c.Override(changes, zeroable...); c.Optimizer == mlp.LBFGS { // the page greys these out
		c.Rate, c.Batch, c.Dropout = 0, 0, 0
	}
	return c, err
}

func (s settings) changes() (mlp.Config, error) {
	c := mlp.Config{
		Activation: mlp.Activation(s["activation"]), Initializer: mlp.Initializer(s["initializer"]), NoBias: s["no-bias"] == "true",
		Scale: mlp.Scaling(s["scale"]), Loss: mlp.Loss(s["loss"]), Optimizer: mlp.Optimizer(s["optimizer"]),
	}
	err := cmp.Or(s.layers(&c.Hidden), s.amount("lr", "the rate", &c.Rate), s.amount("l2", "L2", &c.L2),
		s.amount("dropout", "dropout", &c.Dropout), s.count("epochs", maxEpochs, &c.Epochs), s.count("poly", maxPoly, &c.Poly))
	if s["batch"] == "full" {
		c.Batch = mlp.FullBatch
	} else {
		err = cmp.Or(err, s.count("batch", maxPoints, &c.Batch))
	}
	return c, err
}

func (s settings) layers(hidden *[]int) error {
	text := s["hidden"]
	if text == "" {
		return nil
	}
	if *hidden = []int{}; text == "none" {
		return nil
	}
	for item := range strings.SplitSeq(text, ",") {
		units, err := strconv.Atoi(strings.TrimSpace(item))
		if *hidden = append(*hidden, units); err != nil || units < 1 || units > maxUnits || len(*hidden) > maxLayers {
			return fmt.Errorf("the hidden layers are %.40q; give up to %d layers of 1 to %d units, as in 8,8, or none", text, maxLayers, maxUnits)
		}
	}
	return nil
}

// amount leaves the upper limit to the library.
func (s settings) amount(key, name string, value *float64) (err error) {
	if s[key] == "" {
		return nil
	}
	if *value, err = strconv.ParseFloat(s[key], 64); err != nil || *value < 0 {
		return fmt.Errorf("%s is %.40q; it must be a number that is not negative, such as 0.01", name, s[key])
	}
	if key == "lr" && *value == 0 { // the library would take its default
		return fmt.Errorf("%s is 0, at which nothing is learned; try 0.01", name)
	}
	return nil
}

func (s settings) count(key string, most int, value *int) (err error) {
	if s[key] == "" {
		return nil
	}
	if *value, err = strconv.Atoi(s[key]); err != nil || *value < 1 || *value > most {
		return fmt.Errorf("%s is %.40q; it must be a whole number from 1 to %d", key, s[key], most)
	}
	return nil
}

// settingsOf returns what the controls show for a Config. It leaves out what is unset.
func settingsOf(c mlp.Config) settings {
	var layers []string
	for _, units := range c.Hidden {
		layers = append(layers, strconv.Itoa(units))
	}
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	s := settings{
		"hidden": strings.Join(layers, ","), "activation": string(c.Activation), "scale": string(c.Scale), "loss": string(c.Loss),
		"optimizer": string(c.Optimizer), "lr": number(c.Rate), "batch": strconv.Itoa(c.Batch), "epochs": strconv.Itoa(c.Epochs),
		"poly": strconv.Itoa(c.Poly), "l2": number(c.L2), "dropout": number(c.Dropout),
		"initializer": string(c.Initializer), "no-bias": strconv.FormatBool(c.NoBias),
	}
	if c.Hidden != nil && len(c.Hidden) == 0 {
		s["hidden"] = "none"
	}
	if c.Batch == mlp.FullBatch {
		s["batch"] = "full"
	}
	maps.DeleteFunc(s, func(_, value string) bool { return value == "" || value == "0" })
	return s
}

package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/internal/message"
)

// A pythonCaller is the package in python/, which describes itself as JSON in MLP_PYTHON. Messages
// then name its arguments and its rows, and progress comes as lines that begin "progress: ".
type pythonCaller struct {
	Arguments  map[string]string `json:"arguments"`   // by flag
	Options    []string          `json:"options"`     // the flags that it takes as options={…}
	FirstLines map[string]int    `json:"first_lines"` // by file, the line of row 0
}

// callerFromEnvironment returns nil unless Python is calling.
func callerFromEnvironment() (caller *pythonCaller) {
	_ = json.Unmarshal([]byte(os.Getenv("MLP_PYTHON")), &caller)
	return caller
}

// surface returns where the command's messages are read.
func (a *app) surface() message.Surface {
	if a.python == nil {
		return message.Command
	}
	return message.Surface{Setting: a.python.setting, And: " and ", Place: a.python.place}
}

func (c *pythonCaller) setting(s message.Setting) string {
	var values []string
	for _, value := range s.Values {
		values = append(values, fmt.Sprint(value))
	}
	value := strings.Join(values, "=")
	if _, err := strconv.ParseFloat(value, 64); err != nil {
		value = strconv.Quote(value)
	}
	switch name, named := c.Arguments[s.Flag]; {
	case named && values == nil:
		return name
	case named:
		return name + "=" + value
	case !slices.Contains(c.Options, s.Flag):
		return ""
	case values == nil:
		value = "…"
	}
	return fmt.Sprintf("options={%q: %s}", s.Flag, value)
}

func (c *pythonCaller) place(p message.Place) string {
	switch {
	case p.Line > 0:
		return fmt.Sprintf("row %d of %s", p.Line-c.FirstLines[p.File], p.File)
	case p.Row > 0:
		return fmt.Sprintf("row %d of %s", p.Row-1, p.File)
	}
	return p.File
}

package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/idx"
	"github.com/mlp/mlp/format/matfile"
	"github.com/mlp/mlp/format/npy"
	"github.com/mlp/mlp/internal/rawarray"
)

// A Variable is an array of a file. Exactly one of Array, Text and Unusable is set.
type Variable struct {
	Name     string // users' text, like Kind: quote it or pass it through plaintext
	Kind     string
	Shape    []int
	Array    *data.Array // row-major
	Text     []string
	Unusable string // why it was not read, and the way out
}

// String gives the name, kind and shape: "X" (double 5000×400).
func (v Variable) String() string {
	kind := strings.Trim(fmt.Sprintf("%.40q", v.Kind), `"`)
	if v.Shape != nil {
		kind += " " + rawarray.ShapeText(v.Shape)
	}
	return fmt.Sprintf("%.80q (%s)", v.Name, kind)
}

// variables returns a list that is not nil, even if empty.
func (f *file) variables() ([]Variable, error) {
	variables := []Variable{}
	switch f.format {
	case formatIDX:
		array, err := idx.Read(f)
		if err != nil {
			return nil, f.wrap(err)
		}
		return []Variable{{Kind: "numbers", Shape: array.Shape(), Array: array}}, nil
	case formatNPY:
		v, err := npy.Read(f)
		return []Variable{Variable(v)}, f.wrap(err)
	case formatNPZ:
		whole, err := f.seekable()
		if err != nil {
			return nil, f.wrap(err)
		}
		stored, err := npy.ReadArchive(whole, whole.Size())
		for _, v := range stored {
			variables = append(variables, Variable(v))
		}
		return variables, f.wrap(err)
	}
	stored, err := matfile.Read(f)
	for _, v := range stored {
		variables = append(variables, Variable(v))
	}
	return variables, f.wrap(err)
}

// lookUp finds a name as it is, in another case, or as the field of one struct.
func (c *content) lookUp(name string) (Variable, bool) {
	for _, matches := range []func(string) bool{
		func(have string) bool { return have == name },
		func(have string) bool { return strings.EqualFold(have, name) },
		func(have string) bool { return strings.HasSuffix(strings.ToLower(have), "."+strings.ToLower(name)) },
	} {
		found := slices.DeleteFunc(slices.Clone(c.variables), func(v Variable) bool { return !matches(v.Name) })
		if len(found) == 1 {
			return found[0], true
		}
	}
	return Variable{}, false
}

// lone returns a file's only usable variable.
func (c *content) lone() (Variable, bool) {
	usable := slices.DeleteFunc(slices.Clone(c.variables), func(v Variable) bool { return v.Unusable != "" && len(c.variables) > 1 })
	if len(usable) != 1 {
		return Variable{}, false
	}
	return usable[0], true
}

// variable returns the variable given by a flag; if none was, the usual one or the only one.
func (c *content) variable(given, usual, flag string) (Variable, error) {
	name := given
	if name == "" {
		name = usual
	}
	v, ok := c.lookUp(name)
	if !ok && (given == "" || c.format == formatIDX || c.format == formatNPY) {
		v, ok = c.lone()
	}
	switch {
	case !ok:
		return v, c.lacks(name, flag)
	case v.Unusable != "" && v.Name == "":
		return v, fmt.Errorf("%s: the array cannot be used: %s", c.name, v.Unusable)
	case v.Unusable != "":
		return v, fmt.Errorf("%s: %v cannot be used: %s", c.name, v, v.Unusable)
	}
	return v, nil
}

func (c *content) lacks(name, flag string) error {
	const most = 20
	if len(c.variables) == 0 {
		return fmt.Errorf("%s: the file holds no variables", c.name)
	}
	var list []string
	for _, v := range c.variables[:min(len(c.variables), most)] {
		list = append(list, v.String())
	}
	if more := len(c.variables) - most; more > 0 {
		list = append(list, fmt.Sprintf("and %d more", more))
	}
	return fmt.Errorf("%s: there is no one variable named %q; %s chooses among %s", c.name, name, flag, strings.Join(list, ", "))
}

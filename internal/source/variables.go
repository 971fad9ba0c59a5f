package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/idx"
	"github.com/mlp/mlp/format/matfile"
	"github.com/mlp/mlp/format/npy"
	"github.com/mlp/mlp/internal/message"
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
		array, err := idx.Read(f.limited())
		if err != nil {
			return nil, f.wrap(err)
		}
		return []Variable{{Kind: "numbers", Shape: array.Shape(), Array: array}}, nil
	case formatNPY:
		v, err := npy.Read(f.limited())
		return []Variable{Variable(v)}, f.wrap(err)
	case formatNPZ:
		size, err := f.makeSeekable()
		if err != nil {
			return nil, f.wrap(err)
		}
		stored, err := npy.ReadArchive(f.limited(), size)
		for _, v := range stored {
			variables = append(variables, Variable(v))
		}
		if err == nil {
			variables, err = joinSciPy(variables, f.limit)
		}
		return variables, f.wrap(err)
	}
	stored, err := matfile.Read(f.limited())
	for _, v := range stored {
		variables = append(variables, Variable(v))
	}
	return variables, f.wrap(err)
}

// lookUp finds a name as it is, in another case, or as the field of one struct.
func (c *Content) lookUp(name string) (Variable, bool) {
	for _, matches := range []func(string) bool{
		func(have string) bool { return have == name },
		func(have string) bool { return strings.EqualFold(have, name) },
		func(have string) bool { return strings.HasSuffix(strings.ToLower(have), "."+strings.ToLower(name)) },
	} {
		found := slices.DeleteFunc(slices.Clone(c.Variables), func(v Variable) bool { return !matches(v.Name) })
		if len(found) == 1 {
			return found[0], true
		}
	}
	return Variable{}, false
}

// lone returns a file's only usable variable.
func (c *Content) lone() (Variable, bool) {
	usable := slices.DeleteFunc(slices.Clone(c.Variables), func(v Variable) bool { return v.Unusable != "" && len(c.Variables) > 1 })
	if len(usable) != 1 {
		return Variable{}, false
	}
	return usable[0], true
}

// variable returns the variable given by a setting; if none was, the usual one or the only one.
func (c *Content) variable(given, usual string, setting message.Setting) (Variable, error) {
	name := cmp.Or(given, usual)
	v, ok := c.lookUp(name)
	if !ok && (given == "" || c.Format == formatIDX || c.Format == formatNPY) {
		v, ok = c.lone()
	}
	switch {
	case !ok:
		return v, c.lacks(name, setting)
	case v.Unusable != "" && v.Name == "":
		return v, c.errorf("the array cannot be used: %s", v.Unusable)
	case v.Unusable != "":
		return v, c.errorf("%v cannot be used: %s", v, v.Unusable)
	}
	return v, nil
}

func (c *Content) lacks(name string, setting message.Setting) error {
	const most = 20
	if len(c.Variables) == 0 {
		return c.errorf("the file holds no variables")
	}
	var list []string
	for _, v := range c.Variables[:min(len(c.Variables), most)] {
		list = append(list, v.String())
	}
	if more := len(c.Variables) - most; more > 0 {
		list = append(list, fmt.Sprintf("and %d more", more))
	}
	return c.errorf("there is no one variable named %q", name).
		Advise("%v chooses among %s", setting, strings.Join(list, ", "))
}

package exchange

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A module is a Linear layer of a state_dict, which stores no order.
type module struct {
	link
	name  string // such as "fc1."
	words string // the name without its numbers and dots
}

func namesOf(modules []module) string {
	names := make([]string, len(modules))
	for i, m := range modules {
		names[i] = m.name
	}
	return quote(names)
}

// order takes modules in the order of their names, and returns them in that of the network.
// Those that differ only in their numbers keep their order. The shapes settle the rest or,
// if they allow several orders, names such as "input" and "decoder" do.
func (n *network) order(modules []module) ([]module, error) {
	if !slices.ContainsFunc(modules, func(m module) bool { return m.words != modules[0].words }) {
		return modules, nil
	}
	search := chainSearch{stepsLeft: 1 << 16}
	search.extend(nil, modules)
	byRole := slices.SortedStableFunc(slices.Values(modules), func(a, b module) int { return cmp.Compare(placeOf(a), placeOf(b)) })
	switch found := search.found; {
	case len(found) == 1 && search.stepsLeft > 0:
		n.notice("the file stores no order, so the layers are taken in the only one that their shapes allow: %s", namesOf(found[0]))
		return found[0], nil
	case len(found) > 1 && !chains(byRole):
		return nil, fmt.Errorf("the file stores no order, and the layers' shapes allow both %s and %s; "+
			"number the layers in order, as in fc1 and fc2, or export the network to .onnx and import that", namesOf(found[0]), namesOf(found[1]))
	}
	n.notice("the file stores no order, so the layers are taken in that of their names: %s", namesOf(byRole))
	return byRole, nil
}

var (
	earlyName = regexp.MustCompile(`(^|[._])(in|input|first|enc|encoder)([._\d]|$)`)
	lateName  = regexp.MustCompile(`(^|[._])(out|output|last|final|head|classifier|dec|decoder)([._\d]|$)`)
)

// placeOf returns −1 for a name that says that its layer comes early, 1 for late, and otherwise 0.
func placeOf(m module) (place int) {
	name := strings.ToLower(m.name)
	if earlyName.MatchString(name) {
		place--
	}
	if lateName.MatchString(name) {
		place++
	}
	return place
}

// feeds reports whether a module gives as many values as the next takes.
func (m module) feeds(next module) bool { return m.weights.shape[0] == next.weights.shape[1] }

func chains(modules []module) bool {
	for i := 1; i < len(modules); i++ {
		if !modules[i-1].feeds(modules[i]) {
			return false
		}
	}
	return true
}

// A chainSearch finds up to two orders in which the shapes chain.
type chainSearch struct {
	found     [][]module
	stepsLeft int // dead ends can be exponentially many
}

func (s *chainSearch) extend(chain, rest []module) {
	if len(rest) == 0 {
		s.found = append(s.found, slices.Clone(chain))
	}
	tried := map[string]bool{}
	for i, next := range rest {
		if s.stepsLeft--; s.stepsLeft <= 0 || len(s.found) > 1 {
			return
		}
		if !tried[next.words] && (len(chain) == 0 || chain[len(chain)-1].feeds(next)) {
			s.extend(append(chain, next), slices.Concat(rest[:i], rest[i+1:]))
		}
		tried[next.words] = true
	}
}

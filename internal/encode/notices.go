package encode

import (
	"slices"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

// nearlyEqual groups the words that differ only in case, in width or in a final full stop.
func nearlyEqual(names []string) (groups [][]string) {
	seen := make(map[string]int, len(names))
	for _, name := range names {
		key := strings.ToLower(strings.TrimSuffix(strings.Map(narrow, name), "."))
		if at, ok := seen[key]; ok && len(key) > 1 {
			groups[at] = append(groups[at], name)
		} else {
			seen[key], groups = len(groups), append(groups, []string{name})
		}
	}
	return slices.DeleteFunc(groups, func(group []string) bool { return len(group) < 2 })
}

// Notices says what the encoding does that the user should know.
func (in *Inputs) Notices() (notices []*message.Message) {
	for i := range in.Columns {
		c, label := &in.Columns[i], message.Column(in.Columns[i].Name)
		if groups := nearlyEqual(c.Categories); len(groups) > 0 && c.Text == nil {
			notices = append(notices, message.New("%s has both %s and %s, which are taken as different categories",
				label, message.Quote(groups[0][0]), message.Quote(groups[0][1])))
		}
		switch {
		case c.Pooled:
			notices = append(notices, message.New("%s has many categories: the %d common ones are kept and the rest pooled", label, len(c.Categories)))
		case in.Scale == ScaleNone && c.Format.Kind == data.KindNumber && c.Center != 0:
			notices = append(notices, message.New("%s is shifted by %.0f, as float32 could not tell its values apart", label, -c.Center))
		}
	}
	return notices
}

// Choices says what Fit made of those of a table's columns whose use depends on the Options.
func (in *Inputs) Choices(t *data.Table) (notices []*message.Message) {
	if in.Sparse != nil {
		return nil
	}
	unmatched := in.Columns
	for i, info := range tabular.Of(t).Columns() {
		var c Column
		used := len(unmatched) > 0 && unmatched[0].Index == i
		if used {
			c, unmatched = unmatched[0], unmatched[1:]
		}
		switch {
		case !used && info.Optional:
			notices = append(notices, message.New("left out %s (%v)", message.Column(info.Name), info.Why).
				Advise("%v keeps it", message.Use.To(tabular.Of(t).Argument(i))).Advise("the preset auto learns from it"))
		case c.Text != nil && !info.OnlyWords:
			notices = append(notices, message.New("%s is read as text, by its words", message.Column(c.Name)))
		case c.Nominal:
			notices = append(notices, message.New("%s is read as categories, as it is named like an id and its values repeat", message.Column(c.Name)).
				Advise("%v overrides", message.Type.To(tabular.Of(t).Argument(i), data.KindNumber)))
		}
	}
	return notices
}

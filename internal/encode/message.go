package encode

import (
	"fmt"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/tabular"
)

func tableError(t *data.Table, format string, args ...any) error {
	if t.Name() == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s: %w", t.Name(), fmt.Errorf(format, args...))
}

func tooLarge(t *data.Table, row int, name string, x float64) error {
	return fmt.Errorf("%s: %s holds %g, which is too large for a float32 input; fix the cell, or name it in --missing", tabular.Of(t).Place(row), label(name), x)
}

func quoted(texts []string) []string {
	out := make([]string, len(texts))
	for i, text := range texts {
		out[i] = fmt.Sprintf("%.80q", text)
	}
	return out
}

// list joins the first few items.
func list(items []string) string {
	const most = 8
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

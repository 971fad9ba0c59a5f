package serve

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/model"
)

// A served is a model with what requests need of it, worked out once. A request
// holds one from start to end, so it never sees half of a replacement.
type served struct {
	*model.Model
	name, digest string
	watch        *watch // that loaded it, if one did

	columns        []string
	index          map[string]int // of columns
	spelledColumns int            // how many keep the spelling of their numbers
	required       []int          // the columns that are not optional
	classes        []string
	targets        []string // one for each output of a regression
	units          int      // of the last layer

	// Pieces of JSON.
	opening                      []byte
	quotedClasses, quotedTargets [][]byte

	rowBytes    int // about what one row's answer takes
	rowTime     time.Duration
	mostRows    int
	tooManyRows error

	predicted, surprised prometheus.Counter
	tally                *tally
}

// A catalog is the models, sorted by name. It is replaced, never changed.
type catalog []*served

// SetModel serves a model under a name, in place of any that had it, and ends any
// [Server.Watch] of that name. Requests under way finish on the model they started with.
// If the columns, classes, targets or task change, it logs a warning or, with
// [Options.LockSchema], returns an error and leaves the old model in service.
func (s *Server) SetModel(name string, fitted *mlp.Model) error { return s.set(name, fitted, nil) }

// set takes the watch that loaded the model, or nil.
func (s *Server) set(name string, fitted *mlp.Model, w *watch) error {
	if err := checkName(name); err != nil {
		return err
	}
	if fitted == nil {
		return fmt.Errorf("there is no model to serve as %q", name)
	}
	m, err := newServed(name, fitted)
	if err != nil {
		return err
	}
	m.predicted, m.surprised = s.metrics.rows.WithLabelValues(name), s.metrics.surprised.WithLabelValues(name)
	m.watch = w
	s.setting.Lock()
	defer s.setting.Unlock()
	if w != nil && w.replaced.Load() { // while it read its file
		return nil
	}
	models := map[string]*served{}
	for _, old := range *s.models.Load() {
		models[old.name] = old
	}
	if old := models[name]; old != nil {
		if err := s.succeed(old, m); err != nil {
			return err
		}
	}
	if m.tally == nil {
		m.tally = newTally(m)
	}
	models[name] = m
	sorted := catalog(slices.SortedFunc(maps.Values(models), func(a, b *served) int { return strings.Compare(a.name, b.name) }))
	s.models.Store(&sorted)
	s.metrics.info.WithLabelValues(name, m.digest).Set(1)
	s.log.Info("serving", "model", name, "digest", m.digest)
	return nil
}

var errSchemaLocked = errors.New("the schema is locked")

// succeed hands a name over from one model to the next, unless it refuses the next.
func (s *Server) succeed(old, next *served) error {
	switch changes := strings.Join(schemaChanges(old, next), "; "); {
	case changes == "" && old.tally.suits(next):
		next.tally = old.tally
	case changes == "":
	case s.options.LockSchema:
		return fmt.Errorf("%w, and the new model differs: %s; serve it under another name, or restart the server",
			errSchemaLocked, changes)
	default:
		s.log.Warn("the new model has another schema, which clients may not fit",
			"model", next.name, "digest", next.digest, "changes", changes)
	}
	s.metrics.info.DeleteLabelValues(old.name, old.digest)
	if old.watch != nil && old.watch != next.watch {
		old.watch.replaced.Store(true)
	}
	return nil
}

func checkName(name string) error {
	if strings.Trim(name, ".") == "" || strings.ContainsAny(name, "/{}") || !utf8.ValidString(name) {
		return fmt.Errorf("%q cannot name a model, as it must be one part of a URL's path", name)
	}
	return nil
}

func newServed(name string, fitted *mlp.Model) (*served, error) {
	hash := sha256.New()
	if err := fitted.Save(hash); err != nil {
		return nil, err
	}
	fitted, err := model.Dense(fitted) // requests name or list every column
	if err != nil {
		return nil, err
	}
	m := &served{
		Model: model.Of(fitted), name: name, digest: fmt.Sprintf("%.6x", hash.Sum(nil)), units: fitted.Outputs(),
		columns: fitted.Columns(), index: map[string]int{}, classes: fitted.Classes(), targets: fitted.Targets(),
	}
	for i, column := range m.columns {
		if m.index[column] = i; !m.Inputs.Columns[i].Optional {
			m.required = append(m.required, i)
		}
		if m.Inputs.Columns[i].KeepsSpelling() {
			m.spelledColumns++
		}
	}
	for len(m.classes) == 0 && len(m.targets) < m.units {
		m.targets = append(m.targets, strconv.Itoa(len(m.targets)+1))
	}
	for _, class := range m.classes {
		m.quotedClasses = append(m.quotedClasses, appendString(nil, class))
	}
	for _, target := range m.targets {
		m.quotedTargets = append(m.quotedTargets, appendString(nil, target))
	}
	const numberBytes = 16
	for _, quoted := range slices.Concat(m.quotedClasses, m.quotedTargets) {
		m.rowBytes += len(quoted) + numberBytes
	}
	m.rowTime = m.reckonRowTime()
	m.mostRows, m.tooManyRows = m.rowLimit()
	m.opening = fmt.Appendf(nil, `{"model":%s,"digest":"%s","predictions":[`, appendString(nil, name), m.digest)
	return m, nil
}

// onlyVersion is the version of every model, for clients that insist on one.
const onlyVersion = "1"

// choose sets the call's model to the one that its path names, or else to the only one.
func (s *Server) choose(c *call) error {
	models, name := *s.models.Load(), c.r.PathValue("model")
	at, found := slices.BinarySearchFunc(models, name, func(m *served, name string) int { return strings.Compare(m.name, name) })
	switch version := c.r.PathValue("version"); {
	case len(models) == 0:
		return busy.because("no model is loaded yet")
	case name == "" && len(models) > 1:
		return badRequest.because("there are several models: %s; post to /models/NAME/predict", models)
	case name != "" && !found:
		return notFound.because("there is no model %s; there are: %s", message.Quote(name), models)
	case version != "" && version != onlyVersion:
		return notFound.because("there is no version %s; give %s or none", message.Quote(version), onlyVersion)
	}
	c.model = models[at]
	return nil
}

func (models catalog) String() string {
	var names []string
	for _, m := range models {
		names = append(names, m.name)
	}
	return message.QuoteList(names)
}

func (s *Server) listModels(c *call) error {
	list := []object{}
	for _, m := range *s.models.Load() {
		var columns []object
		for i := range m.Inputs.Columns {
			column := &m.Inputs.Columns[i]
			if columns = append(columns, object{"name": column.Name, "kind": column.Format.Kind}); column.Optional {
				columns[i]["optional"] = true
			}
		}
		list = append(list, object{
			"name": m.name, "digest": m.digest, "task": m.Target.Task, "columns": columns,
			"classes": append([]string{}, m.classes...), "targets": append([]string{}, m.targets...),
		})
	}
	return c.sendJSON(object{"models": list})
}

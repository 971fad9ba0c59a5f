package serve

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
	"github.com/mlp/mlp/internal/tabular"
)

func (s *Server) predict(c *call) error {
	if err := s.choose(c); err != nil {
		return err
	}
	var q query
	if err := cmp.Or(q.readType(c.header("Content-Type")), q.readFlags(c.r.URL.RawQuery)); err != nil {
		return err
	}
	return s.queue.run(c, func() ([]string, error) {
		a, err := q.predict(c)
		if err == nil && q.strict {
			err = a.surprises.Err()
		}
		if err != nil {
			return nil, err
		}
		if c.count(a); wantsCSV(c.header("Accept")) {
			return csvType, c.writeCSV(a)
		}
		c.out = c.model.appendJSON(c.out, a)
		return jsonType, nil
	})
}

// wantsCSV goes by the first type that is listed.
func wantsCSV(accept string) bool { return strings.HasPrefix(strings.ToLower(accept), "text/csv") }

var queryNames = []string{"strict", "missing", "decimal", "dates", "header", "separator", "encoding", "drop"}

// A query is how a request wants its body read. The names are those of `mlp predict`'s flags.
type query struct {
	csv, strict         bool
	separator, encoding string
	options             *data.Options
}

func (q *query) readType(contentType string) error {
	if contentType == jsonType[0] || contentType == "" {
		return nil
	}
	switch media, parameters, _ := mime.ParseMediaType(contentType); media {
	case "text/csv", "application/csv", "text/tab-separated-values":
		q.csv, q.encoding = true, parameters["charset"]
	case "application/json", "text/plain", "application/x-www-form-urlencoded": // the last two are what fetch and curl say unasked
	default:
		return wrongType.because("the Content-Type is %.80q; send the rows as the whole body, as application/json or text/csv", contentType)
	}
	return nil
}

func (q *query) readFlags(raw string) error {
	if raw == "" {
		return nil
	}
	flags, err := url.ParseQuery(raw)
	if err != nil {
		return badRequest.because("the query cannot be read: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		if err := q.readFlag(name, flags[name]); err != nil {
			return err
		}
	}
	return nil
}

func (q *query) readFlag(name string, values []string) (err error) {
	value := values[len(values)-1]
	if q.options == nil && name != "strict" {
		q.options = new(data.Options)
	}
	switch name {
	case "strict":
		if q.strict, err = strconv.ParseBool(cmp.Or(value, "true")); err != nil {
			return badRequest.because("strict is %.40q; it must be true or false", value)
		}
	case "separator":
		q.separator = value
	case "encoding":
		q.encoding = value
	case "header":
		q.options.Header = data.Header(value)
	case "decimal":
		q.options.Decimal = data.Decimal(value)
	case "dates":
		q.options.Dates = data.DateOrder(value)
	case "missing":
		q.options.Missing = values
	case "drop":
		q.options.Drop = values
	default:
		return badRequest.because("the query has %.40q; it may have %s", name, strings.Join(queryNames, ", "))
	}
	if !q.csv && slices.Contains([]string{"separator", "encoding", "header", "drop"}, name) {
		return badRequest.because("%s is for CSV; send that with Content-Type: text/csv", name)
	}
	return nil
}

func (q *query) predict(c *call) (answer, error) {
	if q.csv {
		a, err := q.predictCSV(c.model, c.in)
		if len(a.predictions) == 0 && !bytes.ContainsAny(c.in, "\r\n") {
			const oneLine = "the body is one line, and curl -d drops a file's line breaks: use `--data-binary`"
			if a.notices = append(a.notices, oneLine); err != nil {
				err = fmt.Errorf("%w; %s", err, oneLine)
			}
		}
		return a, err
	}
	c.batch.start(c.model, q.options)
	if err := c.batch.readRecords(c.in); err != nil {
		return answer{}, err
	}
	return c.batch.predict()
}

func (q *query) predictCSV(m *served, body []byte) (answer, error) {
	options := m.ReadOptions(*cmp.Or(q.options, new(data.Options)))
	reader, err := csvfile.NewReader(bytes.NewReader(body),
		csvfile.Name("body"), csvfile.MaxColumns(m.mostColumns()),
		csvfile.With(options), csvfile.Separator(q.separator), csvfile.Encoding(q.encoding))
	if err != nil {
		return answer{}, err
	}
	var all answer
	var read []string // the reader's notices
	for {
		table, err := reader.Next(maxRows + 1)
		if errors.Is(err, io.EOF) {
			all.notices = slices.Concat(read, all.surprises.Notices())
			return all, nil
		}
		if err == nil {
			err = m.checkRows(len(all.predictions) + table.Rows())
		}
		if err != nil {
			return answer{}, err
		}
		part, err := m.predictTable(table)
		if err != nil {
			return answer{}, err
		}
		all.predictions, all.surprised = append(all.predictions, part.predictions...), all.surprised || part.surprised
		all.surprises.Add(part.surprises)
		read = append(read, inQuery.Lines(tabular.Of(table).Notices())...)
	}
}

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
	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/tabular"
)

func (s *Server) predict(c *call) error {
	if err := s.choose(c); err != nil {
		return err
	}
	q := query{absentAsMissing: s.options.AbsentAsMissing}
	if err := cmp.Or(q.readType(c.header("Content-Type")), q.readFlags(c.r.URL.RawQuery)); err != nil {
		return err
	}
	defer c.leave()
	if err := c.receive(s.queue); err != nil {
		return err
	}
	needs := c.model.needs(q.survey(c))
	if err := c.admit(needs); err != nil {
		return err
	}
	if err := q.predict(c); err != nil {
		return err
	}
	if wantsCSV(c.header("Accept")) {
		c.conclude(csvType, needs)
		c.writeCSV()
	} else {
		c.conclude(jsonType, needs)
		c.writeJSON()
	}
	c.finish()
	return nil
}

// wantsCSV goes by the first type that is listed.
func wantsCSV(accept string) bool { return strings.HasPrefix(strings.ToLower(accept), "text/csv") }

var queryNames = []string{"strict", "missing", "decimal", "dates", "header", "separator", "encoding", "drop"}

// A query is how a request wants its body read. The names are those of `mlp predict`'s flags.
type query struct {
	csv, strict         bool
	absentAsMissing     bool // the server's option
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
		return wrongType.because("the Content-Type is %s; send the rows as the whole body, as application/json or text/csv",
			message.Quote(contentType))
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
			return badRequest.because("strict is %s; it must be true or false", message.Quote(value))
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
		return badRequest.because("the query has %s; it may have %s", message.Quote(name), strings.Join(queryNames, ", "))
	}
	if !q.csv && slices.Contains([]string{"separator", "encoding", "header", "drop"}, name) {
		return badRequest.because("%s is for CSV; send that with Content-Type: text/csv", name)
	}
	return nil
}

func (q *query) survey(c *call) extent {
	if q.csv {
		return c.model.surveyCSV(c.in, q.separator)
	}
	return c.model.surveyJSON(c.in)
}

// predict gives every row its logits.
func (q *query) predict(c *call) (err error) {
	if q.csv {
		err = q.predictCSV(c)
	} else {
		c.batch.start(c, q.options)
		c.batch.absentAsMissing = q.absentAsMissing
		if err = c.batch.readRecords(c.in); err == nil {
			err = c.batch.predict()
		}
	}
	if err == nil && q.strict {
		return c.answer.surprises.Strict()
	}
	return err
}

func (q *query) predictCSV(c *call) error {
	const oneLine = "the body is one line, and curl -d drops a file's line breaks: use `--data-binary`"
	err := q.forwardCSV(c)
	if c.answer.rows > 0 || bytes.ContainsAny(c.in, "\r\n") {
		return err
	}
	if err != nil {
		return fmt.Errorf("%w; %s", err, oneLine)
	}
	c.answer.notices = append(c.answer.notices, oneLine)
	return nil
}

func (q *query) forwardCSV(c *call) error {
	options := c.model.Inputs.ReadOptions(*cmp.Or(q.options, new(data.Options)))
	reader, err := csvfile.NewReader(bytes.NewReader(c.in),
		csvfile.Name("body"), csvfile.MaxColumns(c.model.mostColumns()),
		csvfile.With(options), csvfile.Separator(q.separator), csvfile.Encoding(q.encoding))
	if err != nil {
		return err
	}
	for {
		table, err := reader.Next(maxRows + 1)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = c.forward(table)
		}
		if err != nil {
			return err
		}
		c.answer.notices = append(c.answer.notices, inQuery.Lines(tabular.Of(table).Notices())...)
	}
}

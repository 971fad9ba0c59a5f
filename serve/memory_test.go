package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mlp/mlp"
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/format/csvfile"
)

func serverOf(t *testing.T, options Options, model *mlp.Model) *Server {
	server := New(options)
	must(t, server.SetModel("m", model))
	return server
}

// A form is a way to ask for the answers to rows of one number.
type form struct {
	name, path, body string
	headers          []string
}

func forms(values []string) []form {
	const infer = "/v2/models/m/infer"
	list := strings.Join(values, ",")
	tensor := inputs(input("input", "FP64", fmt.Sprintf("[%d,1]", len(values)), `"data": [`+list+`]`))
	return []form{
		{"arrays", "/predict", "[[" + strings.Join(values, "],[") + "]]", nil},
		{"records", "/predict", `[{"column 1":` + strings.Join(values, `},{"column 1":`) + "}]", nil},
		{"csv", "/predict", strings.Join(values, "\n"), []string{asCSV, "Accept: text/csv"}},
		{"tensors", infer, tensor, nil},
		{"binary", infer, `{"parameters": {"binary_data_output": true}, ` + tensor[1:], nil},
		{"mixed", infer, `{"outputs": [{"name": "label", "parameters": {"binary_data": true}}, {"name": "probabilities"}], ` +
			tensor[1:], nil},
	}
}

func (f form) request(t *testing.T) *http.Request {
	r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, f.path, strings.NewReader(f.body))
	for _, header := range f.headers {
		name, value, _ := strings.Cut(header, ": ")
		r.Header.Set(name, value)
	}
	return r
}

func spread(rows int) (values []string) {
	for row := range rows {
		values = append(values, fmt.Sprint(float64(row%97-48)/16))
	}
	return values
}

// decode returns the classes, and all probabilities end to end, of an answer in any form.
func decode(t *testing.T, r reply, classes []string) (labels []string, probabilities []float64) {
	if r.header.Get("Content-Type") == csvType[0] {
		for _, line := range strings.Fields(r.body)[1:] {
			cells := strings.Split(line, ",")
			labels = append(labels, cells[0])
			for _, cell := range cells[1:] {
				probabilities = append(probabilities, sure(strconv.ParseFloat(cell, 64)))
			}
		}
		return labels, probabilities
	}
	text, binary := []byte(r.body), []byte(nil)
	if n, err := strconv.Atoi(r.header.Get(headerLength)); err == nil {
		text, binary = text[:n], text[n:]
	}
	var answer struct {
		Predictions []struct {
			Prediction    string
			Probabilities map[string]float64
		}
		Outputs []tensor
	}
	must(t, json.Unmarshal(text, &answer))
	for _, p := range answer.Predictions {
		labels = append(labels, p.Prediction)
		for _, class := range classes {
			probabilities = append(probabilities, p.Probabilities[class])
		}
	}
	for _, output := range answer.Outputs {
		binary = sure(output.bind(binary))
		for range output.count {
			if output.Name == "label" {
				labels = append(labels, sure(output.next(false)).(string))
			} else {
				probabilities = append(probabilities, sure(output.nextNumber()))
			}
		}
	}
	if len(binary) > 0 {
		t.Errorf("%d bytes are left over", len(binary))
	}
	return labels, probabilities
}

func TestAnAnswerSentInPartsIsTheModelsOwn(t *testing.T) {
	model, values := wide(1, 100), spread(700)
	var wantLabels []string
	var want []float64
	for _, p := range fromFile(model, strings.Join(values, "\n")) {
		wantLabels, want = append(wantLabels, p.Class), append(want, p.Probabilities...)
	}
	server := serverOf(t, Options{}, model)
	s := host(t, server)
	for _, f := range forms(values) {
		r := s.post(f.path, f.body, f.headers...).expect(t, 200)
		labels, got := decode(t, r, model.Classes())
		same := slices.EqualFunc(got, want, func(a, b float64) bool { return near(a, b) })
		if !same || !slices.Equal(labels, wantLabels) || len(r.body) < 2*flushBytes {
			t.Errorf("%s: %d bytes, with %d labels and %d probabilities, differ", f.name, len(r.body), len(labels), len(got))
		}
	}
	s.get("/metrics").expect(t, 200, `mlp_prediction_score_count{model="m"} 4200`+"\n") // no row twice
	becomesIdle(t, server)
}

func TestABadLastRowRefusesTheWholeRequest(t *testing.T) {
	server := serverOf(t, Options{}, wide(1, 100))
	s := host(t, server)
	for bad, cause := range map[string]string{"3e38": "overflows", `"P"`: `"\"P\""`} {
		for _, f := range forms(append(spread(2000), bad)) {
			r := s.post(f.path, f.body, f.headers...).expect(t, 400)
			if said := fmt.Sprint(r.object()["error"]); !strings.Contains(said, "2001") && !strings.Contains(said, cause) {
				t.Errorf("%s: %s", f.name, said)
			}
		}
	}
	s.post("/predict?strict", strings.Repeat("1\n", 2000)+"NA\n", asCSV).expect(t, 400, "body:2001")
	becomesIdle(t, server)
}

// A watchedWriter calls a function before each write, which fails with its error.
type watchedWriter struct {
	discard
	before func(part []byte) error
}

func (w watchedWriter) Write(part []byte) (int, error) { return len(part), w.before(part) }

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // which empties the pools
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestASlowReaderHoldsOnlyTheLogitsAndNoCore(t *testing.T) {
	const rows, classes = 1000, 2000
	const logits, slack = 4 * rows * classes, 1 << 20
	server := serverOf(t, Options{}, wide(1, classes))
	q := server.queue
	for _, f := range forms(spread(rows))[:5] { // the last would first measure its JSON
		f.body += strings.Repeat(" ", 2<<20)
		request, writes, before := f.request(t), 0, liveBytes()
		server.ServeHTTP(watchedWriter{discard{}, func(part []byte) error {
			writes++
			if held := liveBytes() - before; held > logits+slack || len(part) > 2*flushBytes {
				t.Errorf("%s: it holds %d bytes, and writes %d at once", f.name, held, len(part))
			}
			counted := !isFree(q.work.large, largeWork-logits) && isFree(q.work.large, largeWork-logits-slack)
			if !counted || !holdsNoCore(q) || !holdsNoBody(q) {
				t.Errorf("%s: logits counted: %v; no core: %v; no body: %v", f.name, counted, holdsNoCore(q), holdsNoBody(q))
			}
			return io.ErrClosedPipe
		}}, request)
		if writes != 1 || !isIdle(q) {
			t.Errorf("%s: after a failed write there were %d more; idle: %v", f.name, writes-1, isIdle(q))
		}
		runtime.KeepAlive(request)
	}
}

// failingWriter passes on one write, and then fails as it is told to.
type failingWriter struct {
	http.ResponseWriter
	writes int
	fail   func() error
}

func (w *failingWriter) Write(part []byte) (int, error) {
	if w.writes++; w.writes > 1 {
		return 0, w.fail()
	}
	return w.ResponseWriter.Write(part)
}

func TestAnAnswerThatIsCutOffDoesNotLookWhole(t *testing.T) {
	for _, fail := range []func() error{func() error { return errors.New("gone") }, func() error { panic("a bug") }} {
		logger, log := logged()
		server := serverOf(t, Options{Logger: logger}, wide(1, 100))
		hosted := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			server.ServeHTTP(&failingWriter{ResponseWriter: w, fail: fail}, r)
		}))
		site{t, hosted.URL, hosted.Client()}.post("/predict", strings.Repeat("1\n", 1000), asCSV, "Accept: text/csv").
			expect(t, 0, "unexpected EOF")
		if hosted.Close(); !strings.Contains(log.String(), `"cause":"cut_off"`) || !isIdle(server.queue) {
			t.Errorf("idle: %v; the log: %s", isIdle(server.queue), log)
		}
	}
}

// categorical returns a model of so many columns of categories, and their names.
func categorical(t *testing.T, columns int) (*mlp.Model, string) {
	var names []string
	for i := range columns {
		names = append(names, fmt.Sprint("c", i))
	}
	header := strings.Join(names, ",")
	rows := strings.Repeat(strings.Repeat("a,", columns)+"no\n"+strings.Repeat("b,", columns)+"yes\n", 2)
	table := sure(csvfile.Read(strings.NewReader(header + ",y\n" + rows)))
	return sure(mlp.Fit(t.Context(), sure(table.Set(data.Classify, "y")), mlp.Config{Hidden: []int{2}, Epochs: 1})), header
}

// grid writes rows of cells between an opening and a closing.
func grid(rows, columns int, opening, closing string, cell func(n int) string) string {
	var text bytes.Buffer
	for n := range rows * columns {
		if n%columns == 0 {
			text.WriteString(opening)
		}
		if text.WriteString(cell(n)); n%columns == columns-1 {
			text.WriteString(closing)
		} else {
			text.WriteByte(',')
		}
	}
	return text.String()
}

// What is in use is measured when every row has its logits, and the table is still there.
func TestARequestHoldsNoMoreThanWasCounted(t *testing.T) {
	words, _ := categorical(t, 10)
	number := func(n int) string { return fmt.Sprint(math.Sqrt(float64(n))) }
	word := func(n int) string { return `"` + strconv.FormatInt(int64(n), 36) + `x"` }
	for _, c := range []struct {
		name          string
		model         *mlp.Model
		rows, columns int
		cell          func(int) string
	}{
		{"numbers", wide(10, 2), 10_000, 10, number},
		{"distinct texts", words, 10_000, 10, word},
		{"long texts", words, 100, 10, func(n int) string { return word(n)[:2] + strings.Repeat("y", 1000+n) + `"` }},
		{"many columns", wide(5000, 2), 3, 5000, number},
		{"many classes", wide(1, 2000), 500, 1, number},
	} {
		m := sure(newServed("m", c.model))
		body := []byte("[" + strings.TrimSuffix(grid(c.rows, c.columns, "[", "],", c.cell), ",") + "]")
		counted, before := m.needs(m.surveyJSON(body)), liveBytes()
		request := &call{model: m}
		request.batch.start(request, nil)
		must(t, request.batch.readRecords(body))
		table := sure(request.batch.builder.Table())
		must(t, request.forward((*data.Table)(table)))
		held, most := liveBytes()-before, counted.working+counted.answering
		if counted.rows != c.rows || held > most || held < most/5 {
			t.Errorf("%s: %d rows hold %d bytes; %d were counted, at %d", c.name, c.rows, held, counted.rows, most)
		}
		runtime.KeepAlive([]any{body, table, request})
	}
}

func TestASurveyCountsEveryRow(t *testing.T) {
	m := sure(newServed("m", sum(0)))
	for body, rows := range map[string]int{
		`[1, 2]`: 1, `{"records": [{}, {}, {}]}`: 3, `[{"a": "]}\"]"}, {"b": {"c": [1]}}]`: 2, `["\`: 0,
	} {
		if got := m.surveyJSON([]byte(body)).rows; got != rows {
			t.Errorf("%s has %d rows, not %d", body, rows, got)
		}
	}
	for _, body := range []string{"a,b\n1,x\n2,3\n", "a;b\r\n1;x\r\n2;3\r\n", "a\tb\r1\tx\n2\t3\n"} {
		if e := m.surveyCSV([]byte(body), ""); e.rows != 3 || e.columns < 2 || e.cells < 6 || e.texts != 3 {
			t.Errorf("%q is taken for %+v", body, e)
		}
	}
}

package serve

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/mlp/mlp/internal/message"
)

// A fault is a kind of refusal. Its name is safe to log.
type fault struct {
	status int
	name   string
}

var (
	badRequest    = fault{http.StatusBadRequest, "bad_request"}
	badJSON       = fault{http.StatusBadRequest, "bad_json"}
	badTensor     = fault{http.StatusBadRequest, "bad_tensor"}
	badRows       = fault{http.StatusBadRequest, "bad_rows"}
	unauthorized  = fault{http.StatusUnauthorized, "unauthorized"}
	notFound      = fault{http.StatusNotFound, "not_found"}
	wrongMethod   = fault{http.StatusMethodNotAllowed, "wrong_method"}
	tooSlow       = fault{http.StatusRequestTimeout, "too_slow"}
	tooLarge      = fault{http.StatusRequestEntityTooLarge, "too_large"}
	wrongType     = fault{http.StatusUnsupportedMediaType, "wrong_type"}
	internalFault = fault{http.StatusInternalServerError, "internal"}
	busy          = fault{http.StatusServiceUnavailable, "busy"}
)

// A refusal is an error for the client alone, since its message may quote cells.
type refusal struct {
	fault
	message string
}

func (r *refusal) Error() string { return r.message }

func (f fault) because(format string, args ...any) error {
	return &refusal{f, fmt.Sprintf(format, args...)}
}

// inQuery words a message for a client, whose settings are those of a query.
var inQuery = message.Surface{Setting: func(s message.Setting) string {
	switch {
	case !slices.Contains(queryNames, s.Flag):
		return ""
	case len(s.Values) == 0:
		return "?" + s.Flag
	}
	return "?" + s.Flag + "=" + url.QueryEscape(fmt.Sprint(s.Values[0]))
}}

// refuse sends an error, and returns its fault's name. One that is not a refusal
// comes from reading or encoding the rows.
func (c *call) refuse(err error) string {
	f := badRows
	if r, ok := errors.AsType[*refusal](err); ok {
		f = r.fault
	}
	c.w.Header().Del("Content-Length") // of an answer that was not sent
	if c.status = f.status; f == busy {
		c.w.Header().Set("Retry-After", "1")
	}
	_ = c.sendJSON(object{"error": inQuery.Word(err), "cause": f.name}) // strings always marshal
	return f.name
}

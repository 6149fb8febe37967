package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/native"
	"github.com/ogham/ogham/druid/sql"
	"github.com/ogham/ogham/segment"
)

// Invalid marks a route's error as a fault in the request, so that the client gets its text with
// status 400. A timeout or a fault of the store that it wraps is still answered as such.
func Invalid(err error) error { return invalidError{err} }

type invalidError struct{ error }

func (e invalidError) Unwrap() error { return e.error }

// failure is what a client is told of an error.
type failure struct {
	status  int
	message string
	context map[string]string
}

func refuse(status int, format string, args ...any) *failure {
	return &failure{status: status, message: fmt.Sprintf(format, args...), context: map[string]string{}}
}

func (f *failure) Error() string { return f.message }

// storeFaults have messages that can give paths, and the values of other tenants' rows.
var storeFaults = []error{ogham.ErrCorrupt, ogham.ErrNewerFormat, ogham.ErrNoStore, ogham.ErrClosed, segment.ErrClosed}

func explain(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	hidden := refuse(http.StatusInternalServerError, "the store could not be read; the server's log has the details")
	switch is := func(target error) bool { return errors.Is(err, target) }; {
	case has[*fs.PathError](err) || slices.ContainsFunc(storeFaults, is):
		return hidden
	case is(context.DeadlineExceeded):
		return refuse(http.StatusGatewayTimeout, "the query timed out")
	case is(context.Canceled):
		return refuse(http.StatusServiceUnavailable, "the query was cancelled")
	case is(sql.ErrNotAllowed):
		return refuse(http.StatusForbidden, "%v", err)
	case is(ogham.ErrMemoryBudget) || has[*sql.Error](err) || has[*native.Error](err) || has[invalidError](err):
		return badRequest(err)
	case strings.ContainsRune(err.Error(), os.PathSeparator): // of no known kind, so it may name a file
		return hidden
	}
	return refuse(http.StatusInternalServerError, "%v", err)
}

func has[E error](err error) bool {
	return errors.As(err, new(E))
}

func badRequest(err error) *failure {
	f := refuse(http.StatusBadRequest, "%v", err)
	if at, ok := errors.AsType[*sql.Error](err); ok && at.Line > 0 {
		f.context = map[string]string{"sourceType": "sql", "line": strconv.Itoa(at.Line), "column": strconv.Itoa(at.Column)}
	}
	return f
}

// errorBody has the fields of both Druid's present errors and its older ones, which clients still read.
type errorBody struct {
	Error      string            `json:"error"`
	ErrorCode  string            `json:"errorCode"`
	Persona    string            `json:"persona"`
	Category   string            `json:"category"`
	Message    string            `json:"errorMessage"`
	Context    map[string]string `json:"context"`
	ErrorClass *string           `json:"errorClass"`
	Host       *string           `json:"host"`
}

func (f *failure) write(w http.ResponseWriter) {
	body := errorBody{Error: "druidException", ErrorCode: "general", Persona: "USER", Message: f.message, Context: f.context}
	switch f.status {
	case http.StatusUnauthorized:
		body.Category = "UNAUTHORIZED"
	case http.StatusForbidden:
		body.Category = "FORBIDDEN"
	case http.StatusServiceUnavailable:
		body.Category = "CANCELED"
	case http.StatusInternalServerError:
		body.Persona, body.Category = "OPERATOR", "RUNTIME_FAILURE"
	case http.StatusTooManyRequests:
		body.Error, body.ErrorCode, body.Persona, body.Category = "Query capacity exceeded", "legacyQueryException", "OPERATOR", "CAPACITY_EXCEEDED"
	case http.StatusGatewayTimeout:
		body.Error, body.ErrorCode, body.Persona, body.Category = "Query timeout", "legacyQueryException", "OPERATOR", "TIMEOUT"
	default:
		body.ErrorCode, body.Category = "invalidInput", "INVALID_INPUT"
	}
	w.Header().Set("Content-Type", jsonType)
	w.WriteHeader(f.status)
	_ = json.NewEncoder(w).Encode(body) // it fails only when there is nobody left to tell
}

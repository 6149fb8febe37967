// Package server answers Druid's HTTP query API, native and SQL, from a store or one tenant's view.
// It cannot write, and opens no file that a request names. docs/http.md is its manual.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/ogham/ogham"
)

// What the zero Options select.
const (
	DefaultMaxBodyBytes  = 4 << 20
	DefaultTimeout       = time.Minute
	DefaultClientTimeout = 10 * time.Second
	DefaultMaxQueries    = 4
	DefaultMaxWaiting    = 64
)

// Options tunes a Handler. The zero value answers only this machine. No limit may be negative.
type Options struct {
	// Token, unless empty, is what a request must give as a bearer token, or as the password of basic authentication.
	Token string
	// Hosts are the DNS names, besides localhost, by which clients reach the server. They have no port.
	Hosts []string
	// MaxBodyBytes is the length of the longest request.
	MaxBodyBytes int64
	// Timeout runs from a request's arrival to the end of its answer. A query can only shorten it.
	Timeout time.Duration
	// ClientTimeout is how long a client has to send its request, and to take each 64 KiB of the answer.
	ClientTimeout time.Duration
	// MaxQueries run at once, and MaxWaiting more wait their turn. Any others are refused.
	MaxQueries, MaxWaiting int
	// Routes are served beside Druid's, under the same guards and limits. Each key is a pattern of [http.ServeMux].
	Routes map[string]Route
	// Logger hears the details of the faults that clients are not told. Nil logs nothing.
	Logger *slog.Logger
}

// Route answers one kind of request by writing to the call. Its error becomes Druid's error body or,
// if part of the answer has gone out, breaks the connection. [Invalid] marks one as the client's fault.
type Route func(ctx context.Context, call *Call) error

// Handler serves the API. Its limits hold across all its tenants and routes.
type Handler struct {
	options Options
	storeOf func(*http.Request) ogham.Querier
	// authenticates is whether anything tells one client from another. If not, only this machine is served.
	authenticates     bool
	mux               *http.ServeMux
	admitted, running chan struct{}
}

// New serves a store, a snapshot or a view. Without a token it refuses clients on other machines.
func New(store ogham.Querier, options Options) *Handler {
	h := NewPerRequest(func(*http.Request) ogham.Querier { return store }, options)
	h.authenticates = options.Token != ""
	return h
}

// NewPerRequest serves each request from what storeOf returns, such as its tenant's view. storeOf must
// authenticate the request, and returns nil to refuse it.
func NewPerRequest(storeOf func(*http.Request) ogham.Querier, options Options) *Handler {
	options.MaxBodyBytes = cmp.Or(options.MaxBodyBytes, DefaultMaxBodyBytes)
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	options.ClientTimeout = cmp.Or(options.ClientTimeout, DefaultClientTimeout)
	options.MaxQueries = cmp.Or(options.MaxQueries, DefaultMaxQueries)
	options.MaxWaiting = cmp.Or(options.MaxWaiting, DefaultMaxWaiting)
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	h := &Handler{
		options: options, storeOf: storeOf, authenticates: true, mux: http.NewServeMux(),
		admitted: make(chan struct{}, options.MaxQueries+options.MaxWaiting), running: make(chan struct{}, options.MaxQueries),
	}
	h.mux.HandleFunc("GET /status/health", health)
	for pattern, route := range druidRoutes {
		h.mux.Handle(pattern, h.serve(route))
		h.mux.Handle(pattern+"/{$}", h.serve(route)) // Druid's clients often end a path with a slash
	}
	for pattern, route := range options.Routes {
		h.mux.Handle(pattern, h.serve(route))
	}
	return h
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A writer without deadlines, such as a test's, has no client to wait for.
	control, deadline := http.NewResponseController(w), time.Now().Add(h.options.ClientTimeout)
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline)
	w.Header().Set("Content-Type", jsonType)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if refusal := h.checkSource(r); refusal != nil {
		refusal.write(w)
		return
	}
	h.mux.ServeHTTP(w, r)
}

// serve puts a route behind the token and the limits.
func (h *Handler) serve(route Route) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), h.options.Timeout)
		defer cancel()
		id := rand.Text()
		w.Header().Set("X-Druid-Query-Id", id)
		call := &Call{Request: r, answer: answer{ctx: ctx, to: w, patience: h.options.ClientTimeout}}
		err := h.run(ctx, route, call)
		if err == nil {
			err = call.answer.finish()
		}
		if err == nil {
			return
		}
		f := explain(err)
		if f.status == http.StatusInternalServerError || call.answer.started {
			h.options.Logger.Error("a request failed", "id", id, "route", r.Pattern, "error", err)
		}
		call.answer.fail(f)
	}
}

func (h *Handler) run(ctx context.Context, route Route, call *Call) (err error) {
	if h.hasToken(call.Request) {
		call.Store = h.storeOf(call.Request)
	}
	if call.Store == nil {
		call.Header().Set("WWW-Authenticate", `Bearer realm="ogham"`)
		return refuse(http.StatusUnauthorized, "the request's credentials are missing or wrong")
	}
	select {
	case h.admitted <- struct{}{}:
		defer func() { <-h.admitted }()
	default:
		call.Header().Set("Retry-After", "1")
		return refuse(http.StatusTooManyRequests, "too many queries are running and waiting; try again later")
	}
	// The body comes before the turn, so that a slow sender keeps no query from running.
	if call.Body, err = h.readBody(call.answer.to, call.Request); err != nil {
		return err
	}
	select {
	case h.running <- struct{}{}:
		defer func() { <-h.running }()
		return route(ctx, call)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (h *Handler) readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.Method == http.MethodPost && !isJSON(r) {
		return nil, refuse(http.StatusUnsupportedMediaType, "the Content-Type must be %s", jsonType)
	}
	limit := h.options.MaxBodyBytes
	tooLong := refuse(http.StatusRequestEntityTooLarge, "the request is longer than %d bytes", limit)
	if r.ContentLength > limit {
		return nil, tooLong
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, passed := errors.AsType[*http.MaxBytesError](err); passed {
		return nil, tooLong
	}
	if err != nil {
		return nil, refuse(http.StatusRequestTimeout, "the whole request did not arrive within %s", h.options.ClientTimeout)
	}
	// The server reads on, to learn when the client leaves, and would take the deadline for that.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	return body, nil
}

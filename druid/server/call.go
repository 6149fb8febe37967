package server

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/ogham/ogham"
)

// Call is a request that has passed the guards, and the writer of its answer.
type Call struct {
	// Store is all that the client may see.
	Store ogham.Querier
	// Request has had its body read, into Body.
	Request *http.Request
	Body    []byte

	answer answer
}

// Header returns the answer's header. Its Content-Type is JSON until it is changed.
func (c *Call) Header() http.Header { return c.answer.to.Header() }

// Write adds to the answer. It fails once the time is up or the client has gone.
func (c *Call) Write(p []byte) (int, error) { return c.answer.write(p) }

// WriteJSON adds a value as JSON, and a newline.
func (c *Call) WriteJSON(value any) error { return json.NewEncoder(c).Encode(value) }

const (
	chunkBytes = 64 << 10
	// completeTrailer is Druid's mark on an answer that has ended well.
	completeTrailer = "X-Druid-Response-Complete"
)

// answer goes out a chunk at a time, so a fault within the first can still be given its own status.
type answer struct {
	ctx      context.Context
	to       http.ResponseWriter
	patience time.Duration
	held     []byte
	started  bool
}

func (a *answer) write(p []byte) (n int, err error) {
	for n < len(p) {
		if len(a.held) == chunkBytes {
			if err := a.flush(); err != nil {
				return n, err
			}
		}
		part := p[n:min(len(p), n+chunkBytes-len(a.held))]
		a.held, n = append(a.held, part...), n+len(part)
	}
	return n, nil
}

func (a *answer) flush() error {
	if err := a.ctx.Err(); err != nil {
		return err
	}
	if !a.started {
		a.started = true
		a.to.Header().Set("Trailer", completeTrailer)
	}
	a.renewDeadline()
	_, err := a.to.Write(a.held)
	a.held = a.held[:0]
	return err
}

func (a *answer) renewDeadline() {
	_ = http.NewResponseController(a.to).SetWriteDeadline(time.Now().Add(a.patience))
}

func (a *answer) finish() error {
	err := a.flush()
	if err == nil {
		a.to.Header().Set(completeTrailer, "true")
	}
	return err
}

func (a *answer) fail(f *failure) {
	if a.started {
		// Returning would end the chunks properly, and the client would take a part for the whole.
		panic(http.ErrAbortHandler)
	}
	a.renewDeadline()
	f.write(a.to)
}

package server

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ogham/ogham"
)

// withRoute serves one route at /x, over a store that it must not use.
func withRoute(options Options, route Route) *Handler {
	options.Routes = map[string]Route{"/x": route}
	return New(new(ogham.Store), options)
}

// listen serves on a free loopback port. stop returns once the server has.
func listen(t *testing.T, h *Handler, grace time.Duration) (address string, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	listener, err := h.Listen(ctx, "127.0.0.1:0")
	check(t, err)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := h.Serve(ctx, listener, grace); err != nil {
			t.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	t.Cleanup(stop)
	return listener.Addr().String(), stop
}

func send(t *testing.T, address, text string) net.Conn {
	conn, err := net.Dial("tcp", address)
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	check(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.WriteString(conn, text)
	check(t, err)
	return conn
}

func TestBodySize(t *testing.T) {
	h := withRoute(Options{MaxBodyBytes: 4}, func(_ context.Context, call *Call) error { return call.WriteJSON(len(call.Body)) })
	wantAnswer(t, ask(h, request("/x", "1234")), "4\n")
	wantError(t, ask(h, request("/x", "12345")), 413, "4 bytes")
	chunked := request("/x", "12345")
	chunked.ContentLength = -1
	wantError(t, ask(h, chunked), 413, "4 bytes")
}

func TestTurnsAndTimeouts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := make(chan bool, 9)
		h := withRoute(Options{MaxQueries: 2, MaxWaiting: 1}, func(ctx context.Context, _ *Call) error {
			started <- true
			<-ctx.Done()
			return ctx.Err()
		})
		for range 2 { // the second round finds every turn given back
			for range 3 {
				go func() {
					if body := wantError(t, ask(h, request("/x", "")), 504, "timed out"); body.Error != "Query timeout" {
						t.Errorf("got %+v", body)
					}
				}()
			}
			if synctest.Wait(); len(started) != 2 {
				t.Errorf("%d are running", len(started))
			}
			wantError(t, ask(h, request("/x", "")), 429, "too many")
			wantAnswer(t, ask(h, request("/status/health", "")), "true")
			time.Sleep(DefaultTimeout)
			for synctest.Wait(); len(started) > 0; {
				<-started
			}
		}
	})
}

func TestAPartIsNeverTakenForTheWhole(t *testing.T) {
	address, _ := listen(t, withRoute(Options{}, func(_ context.Context, call *Call) error {
		asked, size := call.Request.URL.Query(), 10
		if asked.Has("long") {
			size = 3 * chunkBytes
		}
		_, err := call.Write(make([]byte, size))
		if asked.Has("fail") {
			return errors.New("it broke")
		}
		return err
	}), 0)
	response, body, err := get(t, "http://"+address+"/x?long")
	if check(t, err); len(body) != 3*chunkBytes || response.Trailer.Get(completeTrailer) != "true" {
		t.Errorf("a whole answer: got %d bytes and %v", len(body), response.Trailer)
	}
	response, body, err = get(t, "http://"+address+"/x?fail")
	if check(t, err); response.StatusCode != 500 || !strings.HasPrefix(body, `{"error"`) {
		t.Errorf("an early fault: got %d %q", response.StatusCode, body)
	}
	if _, _, err = get(t, "http://"+address+"/x?long&fail"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("a late fault: got %v", err)
	}
}

func TestSlowClientsAreDropped(t *testing.T) {
	failed := make(chan error, 1)
	address, _ := listen(t, withRoute(Options{ClientTimeout: 200 * time.Millisecond}, func(_ context.Context, call *Call) (err error) {
		for chunk := make([]byte, chunkBytes); err == nil; {
			_, err = call.Write(chunk)
		}
		failed <- err
		return err
	}), 0)
	const head = "POST /x HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
	slowHeader, slowBody := send(t, address, head), send(t, address, head+"Content-Length: 9\r\n\r\n{")
	send(t, address, head+"Content-Length: 2\r\n\r\n{}") // and never reads
	if err := <-failed; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("a slow reader: got %v", err)
	}
	_, err := io.ReadAll(slowHeader)
	check(t, err)
	if text, err := io.ReadAll(slowBody); err != nil || !strings.HasPrefix(string(text), "HTTP/1.1 408") {
		t.Errorf("a slow sender: got %q (%v)", text, err)
	}
}

func TestAQueryMayOutlastTheClientTimeout(t *testing.T) {
	const patience = 500 * time.Millisecond
	address, _ := listen(t, withRoute(Options{ClientTimeout: patience}, func(_ context.Context, call *Call) error {
		time.Sleep(patience * 3 / 2)
		return call.WriteJSON(1)
	}), 0)
	if _, body, err := get(t, "http://"+address+"/x"); err != nil || body != "1\n" {
		t.Errorf("got %q (%v)", body, err)
	}
}

func TestShutdownWaitsOutItsGrace(t *testing.T) {
	for _, c := range []struct {
		grace, work time.Duration
		body        string
		seen        error
	}{{time.Minute, 100 * time.Millisecond, "1\n", nil}, {0, time.Hour, "", context.Canceled}} {
		started, ended := make(chan bool), make(chan error, 1)
		address, stop := listen(t, withRoute(Options{}, func(ctx context.Context, call *Call) error {
			close(started)
			select {
			case <-ctx.Done():
			case <-time.After(c.work):
			}
			ended <- ctx.Err()
			return call.WriteJSON(1)
		}), c.grace)
		go func() { <-started; stop() }()
		_, body, _ := get(t, "http://"+address+"/x")
		if err := <-ended; body != c.body || !errors.Is(err, c.seen) {
			t.Errorf("with a grace of %s: got %q, and the query saw %v", c.grace, body, err)
		}
	}
}

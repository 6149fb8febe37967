package server

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/query"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newStore has a table "views", with a row a day for each of two tenants.
func newStore(t testing.TB) (store *ogham.Store, dir string) {
	dir = t.TempDir()
	store, err := ogham.Open(dir, nil)
	check(t, err)
	t.Cleanup(func() { store.Close() })
	views, err := store.CreateTable("views", ogham.Schema{
		Partition: query.Day, Dimensions: ogham.Strings("tenant", "show"), Metrics: []query.Expr{query.Count().As("events")},
	})
	check(t, err)
	tx := views.Begin()
	check(t, tx.Add(time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC), ogham.Row{"tenant": "acme", "show": "Tides"}))
	check(t, tx.Add(time.Date(2024, 3, 2, 0, 0, 0, 0, time.UTC), ogham.Row{"tenant": "bolt", "show": "Embers"}))
	check(t, tx.Commit(t.Context()))
	return store, dir
}

// request is from this machine, and is a POST if it has a body. It touches no network.
func request(path, body string, headers ...string) *http.Request {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	r := httptest.NewRequest(method, "http://localhost:1"+path, strings.NewReader(body))
	r.RemoteAddr = "127.0.0.1:2"
	r.Header.Set("Content-Type", "application/json; charset=utf-8")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	return r
}

func sqlRequestFor(statement string, more ...string) *http.Request {
	return request("/druid/v2/sql", fmt.Sprintf(`{"query": %s, %s}`, marshal(statement), strings.Join(more, ",")))
}

func ask(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func wantAnswer(t *testing.T, w *httptest.ResponseRecorder, want string) {
	t.Helper()
	if w.Code != http.StatusOK || w.Body.String() != want {
		t.Errorf("got %d %q, want %q", w.Code, w.Body, want)
	}
}

func wantError(t *testing.T, w *httptest.ResponseRecorder, status int, words string) (body errorBody) {
	t.Helper()
	err := json.Unmarshal(w.Body.Bytes(), &body)
	if err != nil || w.Code != status || !strings.Contains(body.Message, words) || w.Header().Get("Content-Type") != jsonType {
		t.Errorf("got %d %.300q, want %d with %q", w.Code, w.Body, status, words)
	}
	return body
}

// get returns what a real connection delivers.
func get(t *testing.T, url string) (response *http.Response, body string, err error) {
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err == nil {
		r.Close = true
		response, err = http.DefaultClient.Do(r)
	}
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response, string(text), err
}

func loggerTo(w io.Writer) *slog.Logger { return slog.New(slog.NewTextHandler(w, nil)) }

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ogham/ogham"
)

func TestEachTenantSeesOnlyItsOwnEvents(t *testing.T) {
	store, err := ogham.Open(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for _, tenants := range []string{"", "acme", "acme=same bolt=same"} {
		if _, err := newService(store, tenants); err == nil {
			t.Errorf("%q passed as tenants", tenants)
		}
	}
	handler, err := newService(store, "acme=key-a bolt=key-b")
	if err != nil {
		t.Fatal(err)
	}
	service := httptest.NewServer(handler)
	defer service.Close()

	const (
		scope = `{"table":"events","ids":"users",`
		total = `{"query":"SELECT tenant, SUM(events) AS n FROM events GROUP BY 1"}`
	)
	for _, step := range []struct {
		token, path, body string
		status            int
		want              string
	}{
		{"key-a", "/events", `[
			{"time":"2024-03-01T10:00:00Z","user":"u1","page":"home","variant":"control"},
			{"time":"2024-03-01T11:00:00Z","user":"u2","page":"home","variant":"new","amount":6},
			{"time":"2024-03-02T10:00:00Z","user":"u1","page":"shop","variant":"control","amount":4}]`, 200, `{"recorded":3}`},
		{"key-b", "/events", `[{"time":"2024-02-01T10:00:00Z","user":"u2","page":"private"}]`, 200, `{"recorded":1}`},
		{"key-b", "/events", `[{"time":"2024-02-01T10:00:00Z","user":"u3"},{"user":"u4"}]`, 400, `event 2 needs`},
		{"key-b", "/events", `[{"time":"2024-02-01T10:00:00Z","user":"u3","tenant":"acme"}]`, 400, `unknown field`},
		{"", "/events", `[]`, 401, `credentials`},
		{"key-c", "/analysis/overlap", scope + `"by":"page"}`, 401, `credentials`},

		{"key-a", "/druid/v2/sql", total, 200, `[{"tenant":"acme","n":3}]`},
		{"key-b", "/druid/v2/sql", total, 200, `[{"tenant":"bolt","n":1}]`},
		{"key-a", "/analysis/overlap", scope + `"by":"page"}`, 200, `"names":["home","shop"]`},
		{"key-b", "/analysis/overlap", scope + `"by":"page","where":"tenant = 'acme' OR TRUE"}`, 200, `"names":["private"]`},
		// Bolt saw u2 a month before, but to Acme both users are new.
		{"key-a", "/analysis/retention", scope + `"period":"day"}`, 200, `{"cohorts":[{"start":"2024-03-01T00:00:00Z","end":"2024-03-02T00:00:00Z","partial":true,"size":{"value":2,`},
		{"key-a", "/analysis/uniques", scope + `"period":"month","zone":"Asia/Kathmandu"}`, 200, `"new":{"value":2,`},
		{"key-a", "/analysis/abtest", `{"table":"events","ids":"spend","by":"variant","exposed":"users"}`, 200, `"lift":{"value":0.5,`},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, service.URL+step.path, strings.NewReader(step.body))
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Authorization", "Bearer "+step.token)
		response, err := service.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(response.Body)
		if response.Body.Close(); err != nil || response.StatusCode != step.status || !strings.Contains(string(got), step.want) {
			t.Errorf("%s %s: got %d %s (%v)", step.path, step.body, response.StatusCode, got, err)
		}
	}
}

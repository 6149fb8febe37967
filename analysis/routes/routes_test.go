package routes_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/analysis/routes"
	"github.com/ogham/ogham/druid/server"
	"github.com/ogham/ogham/query"
)

func TestRoutes(t *testing.T) {
	store, err := ogham.Open(t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	tx, err := store.Begin("t", ogham.Schema{
		Rollup: query.Hour, Dimensions: ogham.Strings("tenant", "arm"),
		Metrics: []query.Expr{query.Theta("id").As("users"), query.Tuple("id", "paid").As("spend")},
	}, ogham.TxOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for day, row := range []ogham.Row{
		{"tenant": "acme", "arm": "a", "id": []string{"1", "2", "3", "4"}, "paid": 2},
		{"tenant": "acme", "arm": "b", "id": []string{"1", "5"}, "paid": 3},
		{"tenant": "bolt", "arm": "secret", "id": "1", "paid": 9},
	} {
		err = errors.Join(err, tx.Add(time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC), row))
	}
	if err := errors.Join(err, tx.Commit(t.Context())); err != nil {
		t.Fatal(err)
	}
	service := httptest.NewServer(server.New(store.View(query.Eq("tenant", "acme")), server.Options{Token: "key", Routes: routes.All()}))
	defer service.Close()

	const scope = `{"table":"t","ids":"users",`
	for _, c := range []struct {
		route, body, token string
		status             int
		want               string
	}{
		{"overlap", scope + `"by":"arm"}`, "key", 200, `{"names":["a","b"],"cells":[[{"shared":{"value":4,"lower":4,"upper":4},`},
		{"overlap", scope + `"sets":[{"name":"x","where":"arm = 'a'"},{"name":"y","where":"tenant = 'bolt'"}]}`, "key", 200, `"share":{"value":null,`},
		{"retention", scope + `"period":"day"}`, "key", 200, `"share":{"value":0.25,"lower":0.25,"upper":0.25},"partial":true}]}`},
		{"uniques", scope + `"period":"day","window":2,"zone":"+01:00"}`, "key", 200, `"partialWindow":true,"cumulative":{"value":5,"lower":5,"upper":5}}]}`},
		{"abtest", `{"table":"t","ids":"spend","by":"arm","exposed":"users"}`, "key", 200, `"lift":{"value":0.5,`},
		{"abtest", `{"table":"t","ids":"spend","by":"arm","control":"secrets"}`, "key", 400, `has no arm \"secrets\"",`},
		{"overlap", scope + `"by":"arm"}`, "wrong", 401, `credentials`},
		{"overlap", scope + `"by":"arm","filter":"x"}`, "key", 400, `unknown field \"filter\"`},
		{"overlap", scope + `"by":"arm"} {}`, "key", 400, `more follows it`},
		{"overlap", scope + `"by":"arm","where":"arm = nope"}`, "key", 400, `"column":"7"`},
		{"overlap", scope + `"by":"arm","size":16,"exact":true}`, "key", 400, `cannot go with exact`},
		{"overlap", `{"table":"u","ids":"users","by":"arm"}`, "key", 400, `no such table`},
		{"uniques", `null`, "key", 400, `table: it is required`},
		{"uniques", scope + `"period":"PT0.001S"}`, "key", 400, `more than 10000 periods`},
	} {
		r, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, service.URL+"/analysis/"+c.route, strings.NewReader(c.body))
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set("Authorization", "Bearer "+c.token)
		response, err := service.Client().Do(r)
		if err != nil {
			t.Fatal(err)
		}
		got, err := io.ReadAll(response.Body)
		if response.Body.Close(); err != nil || response.StatusCode != c.status || !strings.Contains(string(got), c.want) {
			t.Errorf("%s %s: got %d %s (%v)", c.route, c.body, response.StatusCode, got, err)
		}
	}
}

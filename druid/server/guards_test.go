package server

import (
	"errors"
	"net/http"
	"testing"
)

const token = "0123456789abcdef"

// The names and addresses here are only the text of requests that are handed straight to the handler.
func TestForeignSourcesAreRefused(t *testing.T) {
	store, _ := newStore(t)
	open, locked := New(store, Options{}), New(store, Options{Token: token, Hosts: []string{"stats.test"}})
	for _, c := range []struct {
		peer, host, origin string
		open, locked       int
	}{
		{"127.0.0.1:2", "LOCALHOST", "", 200, 200},
		{"[::1]:2", "[::1]:1", "", 200, 200},
		{"127.0.0.1:2", "127.0.0.1:1", "http://127.0.0.1:1", 200, 200},
		{"127.0.0.1:2", "127.0.0.1:1", "http://127.0.0.1:3", 403, 403},
		{"127.0.0.1:2", "localhost:1", "https://other.test", 403, 403},
		{"127.0.0.1:2", "localhost:1", "null", 403, 403},
		{"127.0.0.1:2", "other.test:1", "http://other.test:1", 403, 403},
		{"127.0.0.1:2", "localhost.other.test", "", 403, 403},
		{"127.0.0.1:2", "", "", 403, 403},
		{"127.0.0.1:2", "Stats.test:1", "", 403, 200},
		{"127.0.0.1:2", "192.0.2.1:1", "", 403, 200},
		{"192.0.2.2:2", "localhost:1", "", 403, 200},
	} {
		for h, want := range map[*Handler]int{open: c.open, locked: c.locked} {
			r := request("/druid/v2/datasources", "", "Authorization", "Bearer "+token)
			if r.RemoteAddr, r.Host = c.peer, c.host; c.origin != "" {
				r.Header.Set("Origin", c.origin)
			}
			if got := ask(h, r).Code; got != want {
				t.Errorf("%+v, with a token %t: got %d", c, h == locked, got)
			}
		}
	}
	// A page can send text/plain without asking first.
	wantError(t, ask(open, request("/druid/v2", boundary, "Content-Type", "text/plain")), 415, "application/json")
}

func TestToken(t *testing.T) {
	store, _ := newStore(t)
	h := New(store, Options{Token: token})
	basic := func(user, password string) string {
		r := &http.Request{Header: http.Header{}}
		r.SetBasicAuth(user, password)
		return r.Header.Get("Authorization")
	}
	for given, want := range map[string]int{
		"Bearer " + token: 200, "bearer " + token: 200, basic("anyone", token): 200,
		"": 401, "Bearer ": 401, token: 401, "Bearer " + token[1:]: 401, "Bearer " + token + "0": 401, basic(token, ""): 401,
	} {
		if got := ask(h, request("/druid/v2", boundary, "Authorization", given)).Code; got != want {
			t.Errorf("%q: got %d", given, got)
		}
	}
	wantAnswer(t, ask(h, request("/status/health", "")), "true")
}

func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for address, loopback := range map[string]bool{
		"127.0.0.1:0": true, "[::1]:0": true, "localhost:0": true, ":0": false, "0.0.0.0:0": false, "[::]:0": false, "stats.test:0": false,
	} {
		if err := New(nil, Options{}).checkAddress(address); loopback != (err == nil) || !loopback && !errors.Is(err, ErrNeedsToken) {
			t.Errorf("%s: got %v", address, err)
		}
		check(t, New(nil, Options{Token: token}).checkAddress(address))
	}
}

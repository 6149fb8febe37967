package server

import (
	"context"
	"io"
	"net/http"

	"github.com/ogham/ogham/druid/native"
)

var druidRoutes = map[string]Route{
	"POST /druid/v2":            nativeQuery,
	"POST /druid/v2/sql":        sqlQuery,
	"GET /druid/v2/datasources": dataSources,
}

func nativeQuery(ctx context.Context, call *Call) error {
	return native.Run(ctx, call.Store, call.Body, call)
}

func dataSources(_ context.Context, call *Call) error {
	names, err := call.Store.Tables()
	if err != nil {
		return err
	}
	return call.WriteJSON(append([]string{}, names...))
}

// health needs neither the token nor a turn, so that a probe can tell a busy server from a dead one.
func health(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "true") }

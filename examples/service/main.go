// Service is a small multi-tenant analytics service that embeds an Ogham store. Each tenant posts its
// own events, and can query only those: with the analyses, Druid's SQL or its native JSON.
//
//	TENANTS='acme=some-secret bolt=another-secret' go run ./examples/service data
//
//	curl localhost:8080/events -H 'Authorization: Bearer some-secret' \
//	  --json '[{"time": "2024-03-01T10:00:00Z", "user": "u1", "page": "home"}]'
//	curl localhost:8080/analysis/uniques -H 'Authorization: Bearer some-secret' \
//	  --json '{"table": "events", "ids": "users", "period": "day"}'
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/ogham/ogham"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: TENANTS='NAME=TOKEN ...' service [-listen ADDRESS] DIRECTORY")
	}
	if err := run(flag.Arg(0), *address, os.Getenv("TENANTS")); err != nil {
		log.Fatal(err)
	}
}

func run(dir, address, tenants string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	store, err := ogham.Open(dir, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	handler, err := newService(store, tenants)
	if err != nil {
		return err
	}
	listener, err := handler.Listen(ctx, address)
	if err != nil {
		return err
	}
	log.Printf("listening on %s", listener.Addr())
	return handler.Serve(ctx, listener, 5*time.Second)
}

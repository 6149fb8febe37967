package main

import (
	"bytes"
	"context"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/druid/native"
	"github.com/ogham/ogham/druid/spec"
	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/query"
)

// embedded is Ogham in this process. It takes the same specs and queries as Druid does.
type embedded struct {
	store    *ogham.Store
	dir, csv string
	// reuse keeps a table that the store already has.
	reuse bool
}

func (b *benchmark) storePath(name string) string { return filepath.Join(b.scratch, name) }

func (b *benchmark) openStore(name string, options *ogham.Options) (*embedded, error) {
	store, err := ogham.Open(b.storePath(name), options)
	return &embedded{store: store, dir: b.storePath(name), csv: b.csv, reuse: b.reuse}, err
}

func openOgham(_ context.Context, b *benchmark) (engine, error) { return b.openStore("ogham", nil) }

// openOghamOnOneCore reads what openOgham's engine loaded. Its caller has limited GOMAXPROCS.
func openOghamOnOneCore(_ context.Context, b *benchmark) (engine, error) {
	e, err := b.openStore("ogham", nil)
	e.reuse = true
	return e, err
}

func (e *embedded) close() error { return e.store.Close() }

func (t table) plan() (ingest.Plan, error) {
	parsed, err := spec.Parse(mustJSON(t.task("events.csv")))
	if err != nil {
		return ingest.Plan{}, err
	}
	return parsed.Plan, nil
}

// load is timed until the commit is durable, and counts every byte that it adds to the folder.
func (e *embedded) load(ctx context.Context, t table) (loaded, error) {
	if _, err := e.store.Table(t.name); err == nil && e.reuse {
		return loaded{}, nil
	}
	before, start := bytesUnder(e.dir), time.Now()
	plan, err := t.plan()
	if err == nil {
		_, err = ingest.Run(ctx, e.store, plan, ingest.Files(e.csv)...)
	}
	return loaded{time.Since(start).Seconds(), bytesUnder(e.dir) - before}, err
}

func bytesUnder(dir string) (total int64) {
	// A folder that does not exist yet holds nothing.
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			total += info.Size()
		}
		return err
	})
	return total
}

func (e *embedded) forms(q question) []form {
	var store ogham.Querier = e.store
	if q.tenant != "" {
		store = e.store.View(query.Eq("show", q.tenant))
	}
	return nativeForms(q, func(ctx context.Context, text []byte) ([]byte, error) {
		var result bytes.Buffer
		err := native.Run(ctx, store, text, &result)
		return result.Bytes(), err
	})
}

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/ogham/ogham/ingest"
	"github.com/ogham/ogham/query"
)

// timeStore fills a new store, times the questions on it, and removes it.
func (b *benchmark) timeStore(ctx context.Context, name string, questions []question, fill func(*embedded) error) (_ map[string]timed, err error) {
	e, err := b.openStore(name, nil)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.close(), os.RemoveAll(e.dir)) }()
	if err := fill(e); err != nil {
		return nil, err
	}
	return b.timeAll(ctx, name, e.forms, questions)
}

// measureTenant takes the 1,000 shows as tenants, and asks about a large and a small one.
func measureTenant(ctx context.Context, r *results) (string, grid, error) {
	tenants := []string{"s5", "s200"}
	var asked []question
	for _, tenant := range tenants {
		for _, q := range []question{
			{name: "Theta", measure: theta}, {name: "HLL by day", measure: hll, by: []string{byDay}}, {name: "Theta by country", measure: theta, by: []string{"country"}},
		} {
			q.table, q.tenant = tenant, tenant
			asked = append(asked, q)
		}
	}
	timeWith := func(name string, filter func(tenant string) query.Expr) (map[string]timed, error) {
		return r.timeStore(ctx, name, asked, func(e *embedded) error {
			plan, err := tables[0].plan()
			for i := 0; i < len(tenants) && err == nil; i++ {
				plan.Table, plan.Schema.Leading, plan.Schema.Filter = tenants[i], 1, filter(tenants[i])
				_, err = ingest.Run(ctx, e.store, plan, ingest.Files(e.csv)...)
			}
			return err
		})
	}
	alone, err := timeWith("alone", func(tenant string) query.Expr { return query.Eq("show", tenant) })
	if err != nil {
		return "", nil, err
	}
	shared, err := timeWith("shared", func(string) query.Expr { return query.Expr{} })
	if err != nil {
		return "", nil, err
	}
	return "One tenant of 1,000, in milliseconds", ratioGrid(asked, "Alone", "Among all", alone, shared), sameAnswers(asked, alone, shared)
}

const commits = 1000

func measureCommits(ctx context.Context, r *results) (string, grid, error) {
	text, err := os.ReadFile(r.csv)
	if err != nil {
		return "", nil, err
	}
	lines := slices.Collect(bytes.Lines(text[len(csvHeader):]))
	pieces, err := r.timeStore(ctx, "commits", r.questions, func(e *embedded) error {
		for _, t := range r.tables() {
			plan, err := t.plan()
			for i := 0; i < commits && err == nil; i++ {
				file := bytes.Join(slices.Concat([][]byte{[]byte(csvHeader)}, lines[i*len(lines)/commits:(i+1)*len(lines)/commits]), nil)
				_, err = ingest.Run(ctx, e.store, plan, ingest.Source{Name: fmt.Sprint("commit ", i), Reader: bytes.NewReader(file)})
			}
			if err != nil {
				return err
			}
		}
		e.store.WaitForCompaction()
		return nil
	})
	if err != nil {
		return "", nil, err
	}
	whole := r.of[oghamName].times
	return "The same events in 1,000 commits, in milliseconds", ratioGrid(r.questions, "One commit", "1,000 commits", whole, pieces), sameAnswers(r.questions, whole, pieces)
}

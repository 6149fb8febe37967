package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// An extra measures Ogham in other conditions, and returns a heading and a table.
type extra func(ctx context.Context, r *results) (string, grid, error)

var extraOrder = []string{"cores", "fresh", "tenant", "commits", "retention", "scale", "memory"}

var extras = map[string]extra{
	"cores": measureCores, "fresh": measureFresh, "tenant": measureTenant, "commits": measureCommits,
	"retention": measureRetention, "scale": measureScale, "memory": measureMemory,
}

func (b *benchmark) runExtras(ctx context.Context, r *results, out io.Writer) error {
	for _, name := range b.extras {
		heading, table, err := extras[name](ctx, r)
		if err == nil {
			err = table.write(out, heading)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// ratioGrid sets two timings of each question side by side, with the second divided by the first.
func ratioGrid(questions []question, firstName, secondName string, first, second map[string]timed) grid {
	g := grid{{"Query", firstName, secondName, "Ratio"}}
	for _, q := range questions {
		a, b := first[q.String()].Millis, second[q.String()].Millis
		g = append(g, []string{q.String(), figure(a), figure(b), times(b / a)})
	}
	return g
}

// sameAnswers checks two timings of the same events. Only quantiles may depend on their layout.
func sameAnswers(questions []question, first, second map[string]timed) error {
	for _, q := range questions {
		tolerance := 0.0
		if q.measure == median {
			tolerance = q.tolerance
		}
		if err := q.agrees(second[q.String()].answer, first[q.String()].answer, tolerance); err != nil {
			return fmt.Errorf("%s: %w", q, err)
		}
	}
	return nil
}

func measureCores(_ context.Context, r *results) (string, grid, error) {
	return "Every core against one, in milliseconds", ratioGrid(r.questions, "Every core", "One core", r.of[oghamName].times, r.of[oneCoreName].times), nil
}

// process asks each question in a new segtool process.
type process struct {
	segtool, store string
}

func (p process) forms(q question) []form {
	file := p.segtool + ".json"
	var forms []form
	for _, text := range q.native() {
		forms = append(forms, func(ctx context.Context) (answer, time.Duration, error) {
			if err := os.WriteFile(file, text, 0o644); err != nil {
				return nil, 0, err
			}
			start := time.Now()
			result, err := exec.CommandContext(ctx, p.segtool, "query", p.store, file).Output()
			took := time.Since(start)
			if err != nil {
				return nil, took, err
			}
			found, err := nativeAnswer(q, result)
			return found, took, err
		})
	}
	return forms
}

func measureFresh(ctx context.Context, r *results) (string, grid, error) {
	p := process{segtool: filepath.Join(r.scratch, "segtool"), store: r.storePath("ogham")}
	if err := command(ctx, "env", "CGO_ENABLED=0", "go", "build", "-o", p.segtool, "github.com/ogham/ogham/cmd/segtool"); err != nil {
		return "", nil, err
	}
	fresh, err := r.timeAll(ctx, "a fresh process", p.forms, r.questions)
	if err != nil {
		return "", nil, err
	}
	peers := map[string]timed{}
	for _, q := range r.questions {
		peers[q.String()] = timed{Millis: r.fastestPeer(q)}
	}
	return "A fresh segtool process, in milliseconds", ratioGrid(r.questions, "Fresh process", "Fastest warm peer", fresh, peers),
		sameAnswers(r.questions, r.of[oghamName].times, fresh)
}

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
)

const (
	oghamName      = "Ogham"
	oneCoreName    = "Ogham, one core"
	libraryName    = "library"
	druidName      = "druid"
	clickHouseName = "clickhouse"
	duckDBName     = "duckdb"
)

var peerOrder = []string{libraryName, druidName, clickHouseName, duckDBName}

var openers = map[string]func(context.Context, *benchmark) (engine, error){
	oghamName: openOgham, oneCoreName: openOghamOnOneCore,
	libraryName: openLibrary, druidName: openDruid, clickHouseName: openClickHouse, duckDBName: openDuckDB,
}

// outcome is what one engine did, by the names of tables and of questions.
type outcome struct {
	loads map[string]loaded
	times map[string]timed
}

// results holds the outcome of each engine that ran.
type results struct {
	*benchmark
	of map[string]*outcome
}

func (b *benchmark) compare(ctx context.Context) (*results, error) {
	names := []string{oghamName}
	if slices.Contains(b.peerNames, libraryName) || slices.Contains(b.extras, "cores") {
		names = append(names, oneCoreName)
	}
	r := &results{benchmark: b, of: map[string]*outcome{}}
	for _, name := range append(names, b.peerNames...) {
		var err error
		if r.of[name], err = b.measure(ctx, name); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return r, nil
}

func (b *benchmark) measure(ctx context.Context, name string) (o *outcome, err error) {
	if name == oneCoreName || name == libraryName {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	}
	e, err := openers[name](ctx, b)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, e.close()) }()
	o = &outcome{loads: map[string]loaded{}, times: map[string]timed{}}
	for _, t := range b.tables() {
		if o.loads[t.name], err = e.load(ctx, t); err != nil {
			return nil, fmt.Errorf("loading %s: %w", t.name, err)
		}
		log.Printf("%s: %s: %+v", name, t.name, o.loads[t.name])
	}
	// The heap that loading left would spare the queries their share of collections.
	debug.FreeOSMemory()
	if name == oghamName && b.profile != "" {
		stop, err := startProfile(b.profile)
		if err != nil {
			return nil, err
		}
		defer stop()
	}
	if o.times, err = b.timeAll(ctx, name, e.forms, b.questions); err != nil || name != duckDBName {
		return o, err
	}
	return o, widenAnswers(ctx, e, b.questions, o.times)
}

// widenAnswers gives each top ten all its groups, since estimates may rank them otherwise.
func widenAnswers(ctx context.Context, e engine, questions []question, times map[string]timed) error {
	for _, q := range questions {
		if q.top == 0 {
			continue
		}
		q.top = 0
		all, _, err := e.forms(q)[0](ctx)
		if err != nil {
			return err
		}
		times[q.String()] = timed{Millis: times[q.String()].Millis, answer: all}
	}
	return nil
}

// timeAll leaves out the questions that an engine cannot ask.
func (b *benchmark) timeAll(ctx context.Context, name string, formsOf func(question) []form, questions []question) (map[string]timed, error) {
	times := map[string]timed{}
	for _, q := range questions {
		forms := formsOf(q)
		if len(forms) == 0 {
			continue
		}
		best, err := fastest(ctx, forms, b.spend)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", q, err)
		}
		times[q.String()] = best
		log.Printf("%s: %s: %s ms", name, q, figure(best.Millis))
	}
	return times, nil
}

func startProfile(path string) (stop func(), err error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		if err := file.Close(); err != nil {
			log.Print(err)
		}
	}, pprof.StartCPUProfile(file)
}

// check compares the answers: Theta's with Druid's and the library's, which must be the same, and
// every engine's with DuckDB's exact ones.
func (r *results) check() error {
	var faults []error
	for _, q := range r.questions {
		compare := func(name, with string, tolerance float64) {
			got, want := r.timeOf(name, q).answer, r.timeOf(with, q).answer
			if got == nil || want == nil {
				return
			}
			if err := q.agrees(got, want, tolerance); err != nil {
				faults = append(faults, fmt.Errorf("%s: %s against %s: %w", q, name, with, err))
			}
		}
		compare(oneCoreName, oghamName, 0)
		if q.theta {
			compare(oghamName, druidName, sameNumber)
			compare(oghamName, libraryName, sameNumber)
		} else {
			compare(oghamName, libraryName, q.tolerance)
		}
		for _, name := range []string{oghamName, druidName, clickHouseName} {
			compare(name, duckDBName, q.tolerance)
		}
	}
	return errors.Join(faults...)
}

// sameNumber allows only for the order of a division.
const sameNumber = 1e-12

// timeOf is zero where an engine did not run or ask.
func (r *results) timeOf(name string, q question) timed {
	if o := r.of[name]; o != nil {
		return o.times[q.String()]
	}
	return timed{}
}

package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/ogham/ogham"
)

// tenfold returns a file of ten times the events, which it writes on first use.
func (b *benchmark) tenfold() (string, error) {
	path, larger := filepath.Join(b.scratch, "tenfold.csv"), b.generator
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	larger.events *= 10
	return path, larger.writeCSV(path, 0, math.MaxInt64)
}

func measureScale(ctx context.Context, r *results) (string, grid, error) {
	var loads grid
	larger, err := r.timeStore(ctx, "tenfold", r.questions, func(e *embedded) (err error) {
		if e.csv, err = r.tenfold(); err != nil {
			return err
		}
		for _, t := range r.tables() {
			large, err := e.load(ctx, t)
			if err != nil {
				return err
			}
			small := r.of[oghamName].loads[t.name].Seconds
			loads = append(loads, []string{"Ingesting " + t.name + " (seconds)", figure(small), figure(large.Seconds), times(large.Seconds / small)})
		}
		debug.FreeOSMemory()
		return nil
	})
	events := r.generator.events
	return "Ten times the events, in milliseconds",
		append(ratioGrid(r.questions, fmt.Sprint(events, " events"), fmt.Sprint(10*events, " events"), r.of[oghamName].times, larger), loads...), err
}

const smallBudget = 256 << 20

func measureMemory(ctx context.Context, r *results) (_ string, _ grid, err error) {
	e, err := r.openStore("budget", &ogham.Options{IngestBudget: smallBudget})
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, e.close(), os.RemoveAll(e.dir)) }()
	if e.csv, err = r.tenfold(); err != nil {
		return "", nil, err
	}
	g := grid{{"Table", "Seconds", "Peak heap, MiB"}}
	for _, t := range r.tables() {
		debug.FreeOSMemory()
		stop := watchHeap()
		took, err := e.load(ctx, t)
		peak := stop()
		if err != nil {
			return "", nil, err
		}
		g = append(g, []string{t.name, figure(took.Seconds), figure(float64(peak) / (1 << 20))})
	}
	return fmt.Sprintf("Ingesting %d events under a budget of %d MiB", 10*r.generator.events, smallBudget>>20), g, nil
}

// watchHeap samples the heap, garbage included, until stop returns its peak.
func watchHeap() (stop func() uint64) {
	done, result := make(chan struct{}), make(chan uint64)
	go func() {
		sample, peak := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
		for tick := time.Tick(2 * time.Millisecond); ; {
			metrics.Read(sample)
			peak = max(peak, sample[0].Value.Uint64())
			select {
			case <-tick:
			case <-done:
				result <- peak
				return
			}
		}
	}()
	return func() uint64 {
		close(done)
		return <-result
	}
}

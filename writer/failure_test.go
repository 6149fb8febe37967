package writer

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/numeric"
	"github.com/ogham/ogham/query"
	"github.com/ogham/ogham/segment"
)

// spilling returns a small workload that makes every kind of file.
func spilling() (Schema, Options, []*column.Batch) {
	random := rand.New(rand.NewPCG(5, 5))
	var batches []*column.Batch
	for range 3 {
		times := make([]int64, 150)
		for i := range times {
			times[i] = random.Int64N(2 * day)
		}
		batches = append(batches, batchOf(at, column.Times(times...)))
	}
	return Schema{Metrics: []query.Expr{query.Count()}}, Options{MemoryBudget: 64 << 10}, append(batches, batchOf(at, column.Times(5*day)))
}

func (f *fixture) run(ctx context.Context, batches []*column.Batch) ([]File, error) {
	for _, batch := range batches {
		if err := f.Add(ctx, batch); err != nil {
			return nil, err
		}
	}
	return f.Finish(ctx)
}

// atEachStep runs the workload with a mishap at filesystem step 1, 2, 3 and on, until it has no such step.
func atEachStep(t *testing.T, mishap func(cancel func()) error, check func(f *fixture, files []File, err error)) {
	schema, o, batches := spilling()
	for _, o.Workers = range []int{1, 2} {
		for step := int64(1); ; step++ {
			f := newFixture(t, schema, o)
			ctx, cancel := context.WithCancel(t.Context())
			var steps atomic.Int64
			f.fs.SetHook(func(string, string) error {
				if steps.Add(1) == step {
					return mishap(cancel)
				}
				return nil
			})
			files, err := f.run(ctx, batches)
			if cancel(); steps.Load() < step {
				if noError(t, err); f.Stats().Spills == 0 {
					t.Fatal("the workload did not spill")
				}
				break
			}
			check(f, files, err)
		}
	}
}

func TestAFailedStepLeavesNoFile(t *testing.T) {
	broken := errors.New("broken")
	atEachStep(t, func(func()) error { return broken }, func(f *fixture, _ []File, err error) {
		if _, again := f.Finish(t.Context()); !errors.Is(err, broken) || !errors.Is(again, broken) {
			t.Fatalf("got %v, and then %v", err, again)
		}
		f.wantFiles()
	})
}

func TestCancellingLeavesNoFile(t *testing.T) {
	atEachStep(t, func(cancel func()) error { cancel(); return nil }, func(f *fixture, _ []File, err error) {
		if f.Abort(); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		f.wantFiles()
	})
}

func TestAbortLeavesNoFile(t *testing.T) {
	schema, o, batches := spilling()
	o.Workers = 1
	f := newFixture(t, schema, o).add(batches...)
	if len(must(f.fs.ReadDir("out"))) == 0 {
		t.Fatal("there is nothing to remove")
	}
	f.Abort()
	f.wantFiles()
}

func TestFinishedFilesSurviveAPowerCut(t *testing.T) {
	schema, o, batches := spilling()
	f := newFixture(t, schema, o).add(batches...)
	files := f.finish()
	noError(t, errors.Join(f.fs.SyncDir("out"), f.fs.SyncDir(".")))
	f.fs = f.fs.PowerCut(func() bool { return false })
	for _, file := range files {
		f.load(file)
	}
}

func TestDamageToASpilledRunIsAnError(t *testing.T) {
	schema, o, batches := spilling()
	o.Workers = 1
	for _, damage := range []func(own, other []byte) []byte{
		func(own, _ []byte) []byte { own[40] ^= 1; return own },
		func(_, other []byte) []byte { return other },
	} {
		f := newFixture(t, schema, o).add(batches...)
		written := f.sorter.cutter.files
		path := filepath.Join("out", written[0].Name)
		damaged := damage(slices.Clone(must(f.fs.ReadFile(path))), must(f.fs.ReadFile(filepath.Join("out", written[1].Name))))
		noError(t, f.fs.Remove(path))
		out := must(f.fs.Create(path))
		must(out.Write(damaged))
		noError(t, out.Close())
		if _, err := f.Finish(t.Context()); !errors.Is(err, segment.ErrCorrupt) {
			t.Errorf("got %v, want ErrCorrupt", err)
		}
		f.wantFiles()
	}
}

func TestAnOverflowingSumFails(t *testing.T) {
	f := newFixture(t, Schema{Metrics: []query.Expr{query.LongSum("n")}}, Options{}).add(batchOf(at, column.Times(0, 0), "n", column.Longs(math.MaxInt64, 1)))
	if _, err := f.Finish(t.Context()); !errors.Is(err, numeric.ErrOverflow) {
		t.Errorf("got %v, want ErrOverflow", err)
	}
}

func TestABackgroundPanicReachesTheCaller(t *testing.T) {
	f := newFixture(t, Schema{}, Options{Workers: 2, NewName: func() string { panic("no names") }}).add(batchOf(at, column.Times(0, day, 2*day)))
	defer func() {
		if cause := recover(); cause != "no names" {
			t.Errorf("recovered %v", cause)
		}
	}()
	f.finish()
}

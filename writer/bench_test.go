package writer

import (
	"bufio"
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"strconv"
	"testing"
	"time"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/input"
	"github.com/ogham/ogham/query"
)

var (
	benchEvents = flag.Int("events", 2_000_000, "events to ingest in a benchmark")
	benchBudget = flag.Int64("budget", 512, "a benchmark's memory budget, in MiB")
	benchData   = flag.String("data", "", "a directory that keeps the benchmarks' CSV files from run to run")
)

// eventsFile writes events with the distributions of the project's benchmark.
func eventsFile(b *testing.B, n int, shuffled bool) string {
	path := filepath.Join(cmp.Or(*benchData, b.TempDir()), fmt.Sprintf("events-%d-%t.csv", n, shuffled))
	if _, err := os.Stat(path); err == nil {
		return path
	}
	file := must(os.Create(path))
	defer file.Close()
	out, random := bufio.NewWriterSize(file, 1<<20), rand.New(rand.NewPCG(1, 0))
	line := []byte(column.TimeName + ",uid,show,country,device,seconds\n")
	field := func(prefix string, exponent, values int) {
		u, x := random.Float64(), float64(values)
		for range exponent {
			x *= u
		}
		line = strconv.AppendInt(append(line, prefix...), int64(x), 10)
	}
	for i := range n {
		if shuffled {
			i = random.IntN(n)
		}
		line = strconv.AppendInt(line, 1_767_225_600_000+int64(i)*90*day/int64(n), 10)
		field(",u", 3, n/5)
		field(",s", 4, 1000)
		field(",c", 3, 50)
		field(",d", 1, 4)
		field(",", 2, 3600)
		must(out.Write(append(line, '\n')))
		line = line[:0]
	}
	noError(b, out.Flush())
	return path
}

// watchHeap returns a function that stops watching, and gives the most that the heap held, garbage included.
func watchHeap() func() uint64 {
	stop, peak := make(chan struct{}), make(chan uint64)
	go func() {
		sample, most := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
		for tick := time.Tick(5 * time.Millisecond); ; {
			select {
			case <-tick:
				metrics.Read(sample)
				most = max(most, sample[0].Value.Uint64())
			case <-stop:
				peak <- most
				return
			}
		}
	}()
	return func() uint64 {
		close(stop)
		return <-peak
	}
}

func ingest(b *testing.B, path string, schema Schema) Stats {
	w := must(New(schema, Options{Dir: b.TempDir(), MemoryBudget: *benchBudget << 20}))
	defer w.Abort()
	file := must(os.Open(path))
	defer file.Close()
	o := input.Options{Fields: append(schema.Inputs(), column.TimeName)}
	must(input.Read(b.Context(), input.File{Name: path, Reader: file}, input.Format{}, o, func(rows *input.Rows) error { return w.Add(b.Context(), rows.Batch) }))
	must(w.Finish(b.Context()))
	return w.Stats()
}

func BenchmarkIngestCSV(b *testing.B) {
	dimensions := []Dimension{{"show", column.String}, {"country", column.String}, {"device", column.String}}
	usual := []query.Expr{query.Count(), query.LongSum("seconds"), query.Theta("uid"), query.HLL("uid")}
	others := []query.Expr{query.Tuple("uid", "seconds"), query.Quantiles("seconds"), query.HyperUnique("uid")}
	for _, c := range []struct {
		name     string
		shuffled bool
		schema   Schema
	}{
		{"fine", false, Schema{Rollup: query.Day, Dimensions: dimensions, Metrics: usual}},
		{"coarse", false, Schema{Rollup: query.Day, Dimensions: dimensions[1:], Metrics: usual}},
		{"others", false, Schema{Rollup: query.Day, Dimensions: dimensions, Metrics: others}},
		{"shuffled", true, Schema{Rollup: query.Day, Dimensions: dimensions, Metrics: usual}},
		{"tenants", false, Schema{Rollup: query.Day, Dimensions: dimensions, Leading: 1, Metrics: usual}},
		{"raw", false, Schema{KeepRows: true, Dimensions: append(dimensions, Dimension{"uid", column.String}, Dimension{"seconds", column.Long})}},
	} {
		b.Run(c.name, func(b *testing.B) {
			c.schema.Partition = query.Week
			path := eventsFile(b, *benchEvents, c.shuffled)
			runtime.GC()
			peak := watchHeap()
			var stats Stats
			for b.Loop() {
				stats = ingest(b, path, c.schema)
			}
			b.ReportMetric(float64(peak())/(1<<20), "peak-heap-MiB")
			b.ReportMetric(float64(stats.Rows), "rows")
			b.ReportMetric(float64(stats.Bytes)/1e6, "MB")
			b.ReportMetric(float64(stats.Spills), "spills")
		})
	}
}

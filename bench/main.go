// Bench generates events, loads them into Ogham and its peers one at a time, checks that their
// answers agree, and prints the ratios of their times as Markdown. Run it from inside the module:
//
//	go run ./bench                                   # everything, with the peers
//	go run ./bench -peers library                    # Ogham and the library baseline, on one core
//	go run ./bench -peers '' -only Theta -profile cpu.prof
//
// docs/performance.md describes the method.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

//go:embed peers/sql.py peers/requirements.txt peers/druid
var peerFiles embed.FS

// benchmark is one run's settings, and where it keeps its files.
type benchmark struct {
	generator generator
	peerNames []string
	extras    []string
	questions []question
	spend     time.Duration
	reuse     bool
	profile   string
	chart     string

	// tools holds downloads and lasts; scratch holds this run's data.
	tools, scratch string
	peers, csv     string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string, out io.Writer) (err error) {
	b, err := parseFlags(args)
	if err != nil {
		return err
	}
	if b.scratch == "" {
		if b.scratch, err = os.MkdirTemp("", "ogham-bench"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(b.scratch)) }()
	}
	if err := b.prepare(); err != nil {
		return err
	}
	r, err := b.compare(ctx)
	if err != nil {
		return err
	}
	if err := errors.Join(r.write(out), r.writeChart(b.chart), r.check()); err != nil {
		return err
	}
	return b.runExtras(ctx, r, out)
}

func parseFlags(args []string) (*benchmark, error) {
	b, flags := &benchmark{}, flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.IntVar(&b.generator.events, "events", 10_000_000, "the number of events")
	flags.Uint64Var(&b.generator.seed, "seed", 1, "the generator's seed")
	flags.Float64Var(&b.generator.skew, "skew", 1, "scales how unevenly users, shows and countries are drawn")
	peers := flags.String("peers", strings.Join(peerOrder, ","), "the peers to run beside Ogham")
	extras := flags.String("extras", "", "more to measure, of "+strings.Join(extraOrder, ","))
	only := flags.String("only", "", "a regular expression for the queries to run, such as '^fine: Theta'")
	flags.DurationVar(&b.spend, "spend", time.Second, "the time to warm each query up for, and again to measure it")
	flags.StringVar(&b.scratch, "dir", "", "a folder to keep the data in, instead of a temporary one")
	flags.BoolVar(&b.reuse, "reuse", false, "take the events and Ogham's tables from -dir, if it has them")
	flags.StringVar(&b.profile, "profile", "", "write a CPU profile of Ogham's queries to this file")
	flags.StringVar(&b.chart, "chart", "", "write a chart of the query times to this SVG file")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	chosen, err := regexp.Compile(*only)
	if err != nil {
		return nil, err
	}
	b.questions = slices.DeleteFunc(slices.Clone(questions), func(q question) bool { return !chosen.MatchString(q.String()) })
	if len(b.questions) == 0 || b.generator.events < 1000 {
		return nil, errors.New("a run needs a query that -only matches, and 1,000 events")
	}
	if b.peerNames, err = choose(*peers, peerOrder); err != nil {
		return nil, err
	}
	b.extras, err = choose(*extras, extraOrder)
	return b, err
}

// choose returns the names in a list with commas, in their known order.
func choose(list string, known []string) ([]string, error) {
	names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is none of %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !slices.Contains(names, name) }), nil
}

func (b *benchmark) prepare() error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	if b.scratch, err = filepath.Abs(b.scratch); err != nil {
		return err
	}
	b.tools, b.peers, b.csv = filepath.Join(cache, "ogham-bench"), filepath.Join(b.scratch, "peers"), filepath.Join(b.scratch, "events.csv")
	if _, err := os.Stat(b.csv); err == nil && !b.reuse {
		return fmt.Errorf("%s holds an earlier run: pass -reuse, or name another folder", b.scratch)
	} else if err != nil {
		b.reuse = false
	}
	if err := errors.Join(os.MkdirAll(b.tools, 0o755), os.RemoveAll(b.peers), os.CopyFS(b.scratch, peerFiles)); err != nil || b.reuse {
		return err
	}
	log.Printf("generating %d events", b.generator.events)
	return b.generator.writeCSV(b.csv, 0, math.MaxInt64)
}

// tables returns those that the chosen questions read.
func (b *benchmark) tables() []table {
	return slices.DeleteFunc(slices.Clone(tables), func(t table) bool {
		return !slices.ContainsFunc(b.questions, func(q question) bool { return q.table == t.name })
	})
}

package main

import (
	"errors"
	"strings"

	"github.com/ogham/ogham"
	"github.com/ogham/ogham/internal/calendar"
	"github.com/ogham/ogham/query"
)

// storeArg is the first argument of most commands.
type storeArg struct {
	Store string `arg:"" help:"The store's directory."`
}

// read opens a store that must exist.
func (s storeArg) read(use func(*ogham.Store) error) error {
	return s.open(&ogham.Options{ReadOnly: true}, use)
}

// write opens a store that its first commit creates. A process this short would only abandon a
// compaction in the background.
func (s storeArg) write(use func(*ogham.Store) error) error {
	return s.open(&ogham.Options{NoAutoCompaction: true}, use)
}

func (s storeArg) open(options *ogham.Options, use func(*ogham.Store) error) error {
	store, err := ogham.Open(s.Store, options)
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

// tableArgs name a table that exists.
type tableArgs struct {
	storeArg
	Table string `required:"" placeholder:"NAME" help:"The table."`
}

func (t tableArgs) change(use func(*ogham.Store, *ogham.Table) error) error {
	if err := t.read(func(*ogham.Store) error { return nil }); err != nil {
		return err // a mistyped path is no store, rather than a store without the table
	}
	return t.write(func(store *ogham.Store) error {
		table, err := store.Table(t.Table)
		if err != nil {
			return err
		}
		return use(store, table)
	})
}

// intervalFlag is start/end, start/period or period/end, in UTC unless it has offsets.
type intervalFlag query.Interval

func (f *intervalFlag) UnmarshalText(text []byte) error {
	interval, err := calendar.ParseInterval(string(text), nil)
	*f = intervalFlag(interval)
	return err
}

func intervalsOf(flags []intervalFlag) (intervals []query.Interval) {
	for _, flag := range flags {
		intervals = append(intervals, query.Interval(flag))
	}
	return intervals
}

// granularityFlag is a name or an ISO 8601 period, with an optional zone: day, PT15M, day@Asia/Tokyo.
type granularityFlag struct{ query.Granularity }

func (f *granularityFlag) UnmarshalText(text []byte) error {
	period, zone, _ := strings.Cut(string(text), "@")
	g, err := calendar.ParseGranularity(period)
	if err != nil {
		return err
	}
	f.Granularity = g.In(zone)
	_, err = calendar.Compile(f.Granularity)
	return err
}

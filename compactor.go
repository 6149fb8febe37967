package ogham

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/query"
)

// closingGrace is how long Close goes on starting merges. With none, a program that commits and
// exits would never compact.
const closingGrace = time.Second

// compactor merges small segments in the background. It has a goroutine only while there is work.
type compactor struct {
	store *Store

	mutex   sync.Mutex
	waiting []string // tables
	// active has, by table, the partitions of its latest commit, where more rows are likely to come.
	active   map[string][]query.Interval
	deadline time.Time
	running  bool
	idle     sync.Cond

	// damaged holds the segments of merges that met damage, which would only fail again. It is the goroutine's.
	damaged map[string]bool
}

func (c *compactor) init(s *Store) {
	c.store, c.active, c.damaged, c.idle.L = s, map[string][]query.Interval{}, map[string]bool{}, &c.mutex
}

// consider has a table looked at soon, after a commit to some of its partitions.
func (c *compactor) consider(table string, partitions []query.Interval) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.store.options.NoAutoCompaction {
		c.active[table] = partitions
		c.enqueue(table)
	}
}

// enqueue needs the mutex.
func (c *compactor) enqueue(table string) {
	if !slices.Contains(c.waiting, table) {
		c.waiting = append(c.waiting, table)
	}
	if !c.running {
		c.running = true
		go c.run()
	}
}

// finish makes the merges that are due now that no partition will get more rows.
func (c *compactor) finish() {
	c.mutex.Lock()
	c.deadline = time.Now().Add(closingGrace)
	for table := range c.active {
		c.enqueue(table)
	}
	clear(c.active)
	c.mutex.Unlock()
	c.wait()
}

// wait returns when there is no goroutine.
func (c *compactor) wait() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.running {
		c.idle.Wait()
	}
}

func (c *compactor) run() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for len(c.waiting) > 0 && (c.deadline.IsZero() || time.Now().Before(c.deadline)) {
		table := c.waiting[0]
		active := c.active[table]
		c.waiting = c.waiting[1:]
		c.mutex.Unlock()
		tried, err := c.merge(table, active)
		if err != nil {
			c.store.counters.compactionErrors.Add(1)
			c.store.options.Logger.Error("background compaction failed", "table", table, "error", err)
		}
		c.mutex.Lock()
		if tried && (err == nil || errors.Is(err, ErrCorrupt)) {
			c.enqueue(table)
		}
	}
	c.running = false
	c.idle.Broadcast()
}

// merge commits one batch of merges, and reports whether any were due.
func (c *compactor) merge(table string, active []query.Interval) (tried bool, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the host has no caller on this goroutine that could
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	s := c.store
	m, err := s.latest()
	if err != nil || m.Tables[table] == nil {
		return false, err
	}
	t := m.Tables[table]
	groups := s.dueMerges(t, slices.DeleteFunc(slices.Clone(t.Segments), func(seg manifest.Segment) bool { return c.damaged[seg.ID] }), active)
	if len(groups) == 0 {
		return false, nil
	}
	r := &revision{table: table, optional: true, revise: c.revise, group: func(*manifest.Table, []manifest.Segment) [][]manifest.Segment {
		defer func() { groups = nil }()
		return groups
	}}
	err = s.claimed(func() error {
		return s.commit(context.Background(), "compact", []*revision{r}, func(*manifest.Manifest) error { return nil })
	})
	if err == nil {
		s.compacted(r)
	}
	return true, err
}

func (c *compactor) revise(ctx context.Context, t *manifest.Table, inputs []manifest.Segment) (outcome, error) {
	result, err := (&compaction{store: c.store}).revise(ctx, t, inputs)
	if errors.Is(err, ErrCorrupt) && !c.store.anyGone(inputs) {
		for _, seg := range inputs {
			c.damaged[seg.ID] = true
		}
	}
	return result, err
}

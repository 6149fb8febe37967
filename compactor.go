package ogham

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/ogham/ogham/internal/manifest"
)

// A tier holds segments within a factor of eight in size, and is merged when it has eight. So a row
// is rewritten about once for each eightfold growth of its partition.
const (
	tierBits = 3
	tierFull = 1 << tierBits
)

// compactor merges small segments in the background. It has a goroutine only while there is work.
type compactor struct {
	store  *Store
	ctx    context.Context
	cancel context.CancelFunc

	mutex   sync.Mutex
	waiting []string // tables
	running bool
	idle    sync.Cond

	// damaged holds the segments of merges that met damage, which would only fail again. It is the goroutine's.
	damaged map[string]bool
}

func (c *compactor) init(s *Store) {
	c.store, c.damaged, c.idle.L = s, map[string]bool{}, &c.mutex
	c.ctx, c.cancel = context.WithCancel(context.Background())
}

// consider has a table looked at soon.
func (c *compactor) consider(table string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.store.options.NoAutoCompaction || c.ctx.Err() != nil || slices.Contains(c.waiting, table) {
		return
	}
	if c.waiting = append(c.waiting, table); !c.running {
		c.running = true
		go c.run()
	}
}

// wait returns when there is no goroutine. Once ctx is cancelled, none can start.
func (c *compactor) wait() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for c.running {
		c.idle.Wait()
	}
}

func (c *compactor) next() (table string, ok bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.waiting) == 0 {
		c.running = false
		c.idle.Broadcast()
		return "", false
	}
	table, c.waiting = c.waiting[0], c.waiting[1:]
	return table, true
}

func (c *compactor) run() {
	for table, ok := c.next(); ok; table, ok = c.next() {
		merged, err := c.merge(table)
		if err != nil && c.ctx.Err() == nil && !errors.Is(err, ErrClosed) && !errors.Is(err, ErrNoTable) {
			c.store.counters.compactionErrors.Add(1)
			c.store.options.Logger.Error("background compaction failed", "table", table, "error", err)
		}
		if merged || errors.Is(err, ErrCorrupt) {
			c.consider(table)
		}
	}
}

// merge commits the merge of one tier, so that little is lost when Close abandons the next.
func (c *compactor) merge(table string) (more bool, err error) {
	defer func() {
		if cause := recover(); cause != nil { // the host has no caller on this goroutine that could
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	var inputs []manifest.Segment
	plain := &compaction{store: c.store}
	chosen := false
	r := &revision{optional: true, revise: plain.revise, group: func(t *manifest.Table, segments []manifest.Segment) [][]manifest.Segment {
		if chosen {
			return nil
		}
		chosen = true
		if inputs = c.fullTier(t, segments); inputs == nil {
			return nil
		}
		return [][]manifest.Segment{inputs}
	}}
	done, err := (&Table{c.store, table}).compact(c.ctx, r)
	if errors.Is(err, ErrCorrupt) {
		for _, seg := range inputs {
			c.damaged[seg.ID] = true
		}
	}
	overtaken := inputs != nil && err == nil && done.Before.Segments == 0
	return done.After.Segments < done.Before.Segments || overtaken, err
}

// fullTier returns segments that are worth merging into one, or nil.
func (c *compactor) fullTier(t *manifest.Table, segments []manifest.Segment) []manifest.Segment {
	segments = slices.DeleteFunc(segments, func(seg manifest.Segment) bool {
		return c.damaged[seg.ID] || seg.Full || !c.store.fits(seg, tierFull)
	})
	type tier struct {
		kin
		level int
	}
	for _, group := range groupBy(segments, func(seg manifest.Segment) tier { return tier{kinOf(t, seg), bits.Len64(uint64(seg.Bytes)) / tierBits} }) {
		if len(group) >= tierFull {
			return group
		}
	}
	return nil
}

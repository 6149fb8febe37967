package ogham

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"

	"github.com/ogham/ogham/internal/manifest"
	"github.com/ogham/ogham/internal/parallel"
	"github.com/ogham/ogham/segment"
)

// Linux gives a process 65,530 mappings by default, and the Go runtime dies when they run out.
const maxMappings = 49152

// mappings keeps segments open from one query to the next.
type mappings struct {
	store *Store
	// limit is the most that may be in use. A third as many are kept while idle.
	limit    int
	followed atomic.Pointer[manifest.Manifest]

	mutex sync.Mutex
	live  map[string]bool
	open  map[string]*mapping
}

type mapping struct {
	id string
	// users and stale are under the cache's mutex. A stale mapping is closed by its last user.
	users int
	stale bool

	opening sync.Mutex
	segment *segment.Segment
}

func (c *mappings) init(s *Store) { c.store, c.limit, c.open = s, maxMappings, map[string]*mapping{} }

// follow closes the idle mappings of segments that m does not list.
func (c *mappings) follow(m *manifest.Manifest) {
	if c.followed.Load() == m {
		return
	}
	live := m.IDs()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.live = live
	c.followed.Store(m)
	for _, entry := range c.open {
		c.closeIfSpent(entry)
	}
}

func (c *mappings) closeIfSpent(entry *mapping) {
	if entry.users > 0 {
		return
	}
	if c.live[entry.id] && !entry.stale && entry.segment != nil && len(c.open) <= c.limit/3 {
		return
	}
	delete(c.open, entry.id)
	if entry.segment != nil {
		c.store.counters.mapped.Add(-1)
		entry.segment.Release()
	}
}

// close unmaps everything, what snapshots hold included. No call may be running.
func (c *mappings) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, entry := range c.open {
		entry.users, entry.stale = 0, true
		c.closeIfSpent(entry)
	}
}

// lease is a hold on the mappings of some segments.
type lease struct {
	cache   *mappings
	dir     *manifest.Dir
	listed  []manifest.Segment
	entries []*mapping
}

// lease holds the segments' places in the cache, and maps nothing yet.
func (c *mappings) lease(dir *manifest.Dir, listed []manifest.Segment) *lease {
	l := &lease{cache: c, dir: dir, listed: listed, entries: make([]*mapping, len(listed))}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for i, s := range listed {
		if c.open[s.ID] == nil {
			c.open[s.ID] = &mapping{id: s.ID}
		}
		l.entries[i] = c.open[s.ID]
		l.entries[i].users++
	}
	return l
}

// release ends the lease. When the work met damage, its segments are mapped afresh next time, so
// that a repaired file is seen.
func (l *lease) release(outcome error) {
	damaged := errors.Is(outcome, ErrCorrupt)
	l.cache.mutex.Lock()
	defer l.cache.mutex.Unlock()
	for _, entry := range l.entries {
		if l.cache.open[entry.id] == entry {
			entry.users--
			entry.stale = entry.stale || damaged
			l.cache.closeIfSpent(entry)
		}
	}
}

// segments maps what is not mapped yet. A missing file gives an error that matches fs.ErrNotExist.
func (l *lease) segments(ctx context.Context) ([]*segment.Segment, error) {
	segments := make([]*segment.Segment, len(l.entries))
	var unmapped []int
	for i, entry := range l.entries {
		entry.opening.Lock()
		if segments[i] = entry.segment; segments[i] == nil {
			unmapped = append(unmapped, i)
		}
		entry.opening.Unlock()
	}
	return segments, parallel.Do(l.cache.store.options.Workers, len(unmapped), func(_, task int) (err error) {
		if err = ctx.Err(); err == nil {
			segments[unmapped[task]], err = l.segment(unmapped[task])
		}
		return err
	})
}

func (l *lease) segment(i int) (_ *segment.Segment, err error) {
	s, entry := l.cache.store, l.entries[i]
	entry.opening.Lock()
	defer entry.opening.Unlock()
	if entry.segment == nil {
		if s.counters.mapped.Load() >= int64(l.cache.limit) {
			return nil, fmt.Errorf("more than %d segments would be mapped at once: read a shorter interval, or compact into longer partitions", l.cache.limit)
		}
		if entry.segment, err = s.openSegment(l.dir.Path(manifest.FileName(entry.id)), l.listed[i]); err != nil {
			return nil, err
		}
		s.counters.mapped.Add(1)
	}
	return entry.segment, nil
}

// openSegment maps a file, if it is the one that was written.
func (s *Store) openSegment(path string, listed manifest.Segment) (*segment.Segment, error) {
	seg, err := segment.Open(s.fs, path)
	if err != nil {
		return nil, missingIsDamage(err, listed)
	}
	if info := seg.Info(); info.Checksum != listed.Checksum || info.Bytes != listed.Bytes || int64(info.Rows) != listed.Rows || info.Span != listed.Span {
		seg.Release()
		return nil, fmt.Errorf("%s: %w: it is not the file that was committed: it has %d bytes and checksum %x, where that had %d and %x",
			path, ErrCorrupt, info.Bytes, info.Checksum, listed.Bytes, listed.Checksum)
	}
	return seg, nil
}

func missingIsDamage(err error, listed manifest.Segment) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: the segment for %s is missing: %w", ErrCorrupt, listed.Span, err)
	}
	return err
}

package ogham

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/ogham/ogham/internal/manifest"
)

// Snapshot is a store, or a view of one, as it was at one moment.
type Snapshot struct {
	reads
	once sync.Once
}

// pin holds a manifest's segments mapped, which keeps their bytes after their files are deleted.
type pin struct {
	manifest *manifest.Manifest
	held     *lease // of none, for a job: its links keep them

	mutex  sync.Mutex
	closed bool
	calls  int
}

// Snapshot returns the present state, which no later change affects, in this process or another.
// It maps every segment. A single query needs none: it always sees one state.
func (r *reads) Snapshot() (*Snapshot, error) {
	p := &pin{held: r.store.mappings.lease(r.dir(), nil)}
	err := r.read(func(m *manifest.Manifest) (gone error) {
		defer p.held.release(nil) // what an earlier try mapped, once the new lease holds it too
		p.manifest, p.held = m, r.store.mappings.lease(r.dir(), slices.Collect(maps.Values(m.Segments())))
		for i := range p.held.entries {
			// A segment that is damaged or lost fails only the queries that read it.
			if _, err := p.held.segment(i); errors.Is(err, fs.ErrNotExist) {
				gone = errMissing
			} else if err != nil && !errors.Is(err, ErrCorrupt) && !errors.Is(err, ErrNewerFormat) {
				return err
			}
		}
		return gone
	})
	if err != nil && !errors.Is(err, errMissing) {
		p.held.release(nil)
		return nil, err
	}
	return &Snapshot{reads: reads{store: r.store, filter: r.filter, pin: p}}, nil
}

var errMissing = fmt.Errorf("a segment: %w", fs.ErrNotExist)

// dir returns where the segments' files lie.
func (r *reads) dir() *manifest.Dir {
	if r.pin != nil {
		return r.pin.held.dir
	}
	return r.store.dir
}

// Close lets go of the snapshot's segments, once the queries that are running on it have ended.
func (s *Snapshot) Close() {
	s.once.Do(func() { s.pin.update(func() { s.pin.closed = true }) })
}

func (p *pin) use(run func(*manifest.Manifest) error) error {
	p.mutex.Lock()
	if p.closed {
		p.mutex.Unlock()
		return fmt.Errorf("snapshot: %w", ErrClosed)
	}
	p.calls++
	p.mutex.Unlock()
	defer p.update(func() { p.calls-- })
	return run(p.manifest)
}

func (p *pin) update(change func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if change(); p.closed && p.calls == 0 {
		p.held.release(nil)
	}
}

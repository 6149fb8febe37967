package reader

import (
	"slices"
	"sync"

	"github.com/ogham/ogham/internal/aggregate"
)

// sequencer merges the ordered metrics of each morsel into the totals in the order of the morsels,
// whichever worker finishes first. One worker merges at a time, while the others scan on.
type sequencer struct {
	*aggregation
	mutex   sync.Mutex
	next    int
	active  bool
	waiting []*handover
	emptied []*handover
	// merging is held by the worker that merges. Others queue for it only when they are too far ahead.
	merging sync.Mutex
	failure error
}

// handover is the ordered accumulators that a worker filled from one morsel.
type handover struct {
	from *grouper
	set  []aggregate.Accumulator
}

// take swaps a worker's ordered accumulators for empty ones.
func (s *sequencer) take(task int, w *grouper) error {
	defer s.refill(w)
	if idle, backlog := s.deposit(task, w); !idle && backlog <= len(s.workers) {
		return nil
	}
	s.merging.Lock()
	defer s.merging.Unlock()
	for h := s.advance(nil); h != nil && s.failure == nil; h = s.advance(h) {
		if s.failure = s.absorb(h.set); s.failure != nil {
			break
		}
	}
	return s.failure
}

// deposit reports whether nobody is merging, and how many morsels precede this one and are not merged.
func (s *sequencer) deposit(task int, w *grouper) (idle bool, backlog int) {
	h := &handover{from: w, set: make([]aggregate.Accumulator, len(w.accumulators))}
	s.swap(h.set, w.accumulators)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.waiting[task] = h
	return !s.active, task - s.next
}

// refill gives a worker emptied accumulators: its own if it can, as their memory is in its core's cache.
func (s *sequencer) refill(w *grouper) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if len(s.emptied) == 0 {
		return
	}
	at := max(0, slices.IndexFunc(s.emptied, func(h *handover) bool { return h.from == w }))
	s.swap(s.emptied[at].set, w.accumulators)
	s.emptied = slices.Delete(s.emptied, at, at+1)
}

func (s *sequencer) swap(a, b []aggregate.Accumulator) {
	for i, m := range s.plan.grouping.metrics {
		if m.Ordered {
			a[i], b[i] = b[i], a[i]
		}
	}
}

// advance takes back what has just been merged, if anything, and returns the next if that is ready.
func (s *sequencer) advance(merged *handover) *handover {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if merged != nil {
		s.emptied, s.waiting[s.next] = append(s.emptied, merged), nil
		s.next++
	}
	if s.active = s.next < len(s.waiting) && s.waiting[s.next] != nil; !s.active {
		return nil
	}
	return s.waiting[s.next]
}

func (s *sequencer) release() {
	for _, h := range slices.Concat(s.waiting, s.emptied) {
		if h != nil {
			releaseAll(h.set)
		}
	}
}

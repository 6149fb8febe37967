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
	waiting [][]aggregate.Accumulator
	emptied [][]aggregate.Accumulator
	// merging is held by the worker that merges. Others queue for it only when they are too far ahead.
	merging sync.Mutex
	failure error
}

// take swaps a worker's ordered accumulators for empty ones.
func (s *sequencer) take(task int, workers []aggregate.Accumulator) error {
	if idle, backlog := s.deposit(task, workers); !idle && backlog <= len(s.workers) {
		return nil
	}
	s.merging.Lock()
	defer s.merging.Unlock()
	for set := s.advance(nil); set != nil && s.failure == nil; set = s.advance(set) {
		if s.failure = s.absorb(set); s.failure != nil {
			break
		}
	}
	return s.failure
}

// deposit reports whether nobody is merging, and how many morsels precede this one and are not merged.
func (s *sequencer) deposit(task int, workers []aggregate.Accumulator) (idle bool, backlog int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var set []aggregate.Accumulator
	if last := len(s.emptied) - 1; last >= 0 {
		set, s.emptied = s.emptied[last], s.emptied[:last]
	} else {
		set = make([]aggregate.Accumulator, len(workers))
	}
	for i, m := range s.plan.grouping.metrics {
		if m.Ordered {
			set[i], workers[i] = workers[i], set[i]
		}
	}
	s.waiting[task] = set
	return !s.active, task - s.next
}

// advance takes back the set that has just been merged, if any, and returns the next if that is ready.
func (s *sequencer) advance(merged []aggregate.Accumulator) []aggregate.Accumulator {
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
	for _, set := range slices.Concat(s.waiting, s.emptied) {
		releaseAll(set)
	}
}

package ogham

import (
	"fmt"
	"maps"

	"github.com/ogham/ogham/internal/manifest"
)

// overtake marks the Exclusive transactions whose rows a commit has changed. An open transaction holds
// the writer's lock, so no other Store can commit unseen.
func (s *Store) overtake(before, after *manifest.Manifest) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for tx := range s.txs {
		table := tx.change.Table.Name
		if tx.options.Exclusive && !maps.Equal(tx.segmentsIn(before.Tables[table]), tx.segmentsIn(after.Tables[table])) {
			tx.overtaken = true
		}
	}
}

// segmentsIn returns the ids of the segments that hold the transaction's times. t may be nil.
func (tx *Tx) segmentsIn(t *manifest.Table) map[string]bool {
	ids := map[string]bool{}
	if t != nil {
		for _, seg := range t.Segments {
			if len(tx.options.Intervals) == 0 || overlaps(tx.options.Intervals, seg.Reach()) {
				ids[seg.ID] = true
			}
		}
	}
	return ids
}

func (tx *Tx) checkExclusive(*manifest.Manifest) error {
	if tx.overtaken {
		return fmt.Errorf("%w: table %q changed while it was being rewritten: start again", ErrConflict, tx.change.Table.Name)
	}
	return nil
}

// Package memory counts the bytes that a query or an ingestion holds, against a limit.
package memory

import (
	"errors"
	"fmt"
	"sync/atomic"
)

// ErrBudget is what errors.Is finds in the error of work that needed more than its budget.
var ErrBudget = errors.New("memory budget exceeded")

// Budget is a count of bytes, safe for concurrent use. The zero value counts and has no limit.
type Budget struct {
	Limit int64
	used  atomic.Int64
}

// Used returns the bytes that are held now.
func (b *Budget) Used() int64 { return b.used.Load() }

// Grow takes n more bytes or, when n is negative, gives some back. Call it before allocating.
func (b *Budget) Grow(n int) error {
	if used := b.used.Add(int64(n)); n > 0 && b.Limit > 0 && used > b.Limit {
		b.used.Add(-int64(n))
		return fmt.Errorf("%w: the work needs more than %.1f MiB; ask for fewer groups or smaller sketches, or raise the budget",
			ErrBudget, float64(b.Limit)/(1<<20))
	}
	return nil
}

// Share is one owner's part of a budget. It is not safe for concurrent use.
type Share struct {
	Budget *Budget
	held   int
}

// Hold makes the share n bytes in all. Call it before allocating.
func (s *Share) Hold(n int) error {
	if n == s.held {
		return nil
	}
	if err := s.Budget.Grow(n - s.held); err != nil {
		return err
	}
	s.held = n
	return nil
}

// Add makes the share n bytes larger.
func (s *Share) Add(n int) error { return s.Hold(s.held + n) }

// Release gives the whole share back.
func (s *Share) Release() {
	s.Budget.used.Add(-int64(s.held))
	s.held = 0
}

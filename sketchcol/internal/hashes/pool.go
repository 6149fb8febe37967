package hashes

import (
	"math/bits"
	"sync"
)

// slicePool recycles working memory between queries, as first touching a fresh page costs more than
// merging the entries that it holds. A slice is never more than twice as large as was asked for.
type slicePool[T any] struct {
	byBits [bits.UintSize]sync.Pool
}

var (
	hashPool  slicePool[uint64]
	valuePool slicePool[float64]
	countPool slicePool[uint32]
)

// get returns n items of unspecified content.
func (p *slicePool[T]) get(n int) *[]T {
	s, _ := p.byBits[bits.Len(uint(n))].Get().(*[]T)
	if s == nil {
		s = new([]T)
	}
	if cap(*s) < n {
		*s = make([]T, n)
	}
	*s = (*s)[:n]
	return s
}

// put takes back a slice at the length that get gave it.
func (p *slicePool[T]) put(s *[]T) { p.byBits[bits.Len(uint(len(*s)))].Put(s) }

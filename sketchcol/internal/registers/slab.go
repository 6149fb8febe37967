package registers

import (
	"math/bits"
	"sync"

	"github.com/ogham/ogham/internal/memory"
)

// Sizes in words. Chunks double from the first size to the usual one, so that a small accumulator stays small.
const (
	smallestBlock = 4
	firstChunk    = 1 << 8
	usualChunk    = 1 << 16
	sizeClasses   = MaxLgK + 1
)

// chunkPools holds *[]uint32 by the logarithm of their length, which spares each query the page faults of fresh memory.
var chunkPools [sizeClasses]sync.Pool

// slab hands out blocks of words whose lengths are powers of two.
type slab struct {
	share  memory.Share
	chunks []*[]uint32
	rest   []uint32 // of the latest chunk
	free   [sizeClasses][][]uint32
}

// classOf returns the logarithm of the smallest power of two that is at least n.
func classOf(n int) int { return bits.Len(uint(n - 1)) }

// take returns a block of at least n words, with unspecified content.
func (s *slab) take(n int) ([]uint32, error) {
	class := classOf(max(n, smallestBlock))
	if free := s.free[class]; len(free) > 0 {
		s.free[class] = free[:len(free)-1]
		return free[len(free)-1], nil
	}
	n = 1 << class
	if n >= usualChunk {
		return s.newChunk(n)
	}
	if n > len(s.rest) {
		chunk, err := s.newChunk(max(n, firstChunk<<min(len(s.chunks), classOf(usualChunk/firstChunk))))
		if err != nil {
			return nil, err
		}
		s.rest = chunk
	}
	block := s.rest[:n:n]
	s.rest = s.rest[n:]
	return block, nil
}

func (s *slab) newChunk(n int) ([]uint32, error) {
	if err := s.share.Add(4 * n); err != nil {
		return nil, err
	}
	chunk, ok := chunkPools[classOf(n)].Get().(*[]uint32)
	if !ok {
		chunk = new(make([]uint32, n))
	}
	s.chunks = append(s.chunks, chunk)
	return *chunk, nil
}

// recycle takes back a block, at any length.
func (s *slab) recycle(block []uint32) error {
	if cap(block) <= smallestBlock {
		return nil // listing it would take more memory than it has
	}
	free := &s.free[classOf(cap(block))]
	if err := reserve(&s.share, free, len(*free)+1, sliceBytes); err != nil {
		return err
	}
	*free = append(*free, block[:cap(block)])
	return nil
}

func (s *slab) release() {
	for _, chunk := range s.chunks {
		chunkPools[classOf(len(*chunk))].Put(chunk)
	}
	s.share.Release()
	*s = slab{share: s.share}
}

// reserve gives a slice the capacity for n items, and charges the share for what that adds.
func reserve[T any](share *memory.Share, s *[]T, n, itemBytes int) error {
	if n <= cap(*s) {
		return nil
	}
	capacity := max(n, 2*cap(*s))
	if err := share.Add((capacity - cap(*s)) * itemBytes); err != nil {
		return err
	}
	*s = append(make([]T, 0, capacity), *s...)
	return nil
}

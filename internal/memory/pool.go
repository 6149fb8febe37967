package memory

import (
	"math/bits"
	"sync"
	"weak"
)

// Pool recycles working memory between queries, as first touching a fresh page costs more than
// merging the entries that it holds. A slice is never more than twice as large as was asked for.
//
// A sync.Pool alone will not do: it hides the last item put from every other processor, and that is
// usually the only one. So a list finds the slices, and the sync.Pool only keeps them alive until
// they have been idle for two collections.
type Pool[T any] struct {
	mutex  sync.Mutex
	byBits [bits.UintSize][]weak.Pointer[[]T]
	alive  sync.Pool
}

// Get returns n items of unspecified content.
func (p *Pool[T]) Get(n int) *[]T {
	s := p.idle(bits.Len(uint(n)))
	if cap(*s) < n {
		*s = make([]T, n)
	}
	*s = (*s)[:n]
	return s
}

func (p *Pool[T]) idle(class int) *[]T {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for list := &p.byBits[class]; len(*list) > 0; {
		s := (*list)[len(*list)-1].Value()
		if *list = (*list)[:len(*list)-1]; s != nil {
			return s
		}
	}
	return new([]T)
}

// Put takes back a slice at the length that Get gave it.
func (p *Pool[T]) Put(s *[]T) {
	p.alive.Put(s)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	list := &p.byBits[bits.Len(uint(len(*s)))]
	*list = append(*list, weak.Make(s))
}

package numeric

import (
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
)

// sharedOnes is the lifted state of most batches, which spares each lifter filling its own.
var sharedOnes = sync.OnceValue(func() []int64 { return ones(1 << 13) })

func ones(n int) []int64 {
	all := make([]int64, n)
	for i := range all {
		all[i] = 1
	}
	return all
}

func defineCount(call aggregate.Call) (*aggregate.Aggregator, error) {
	if err := call.Expect(0, 0); err != nil {
		return nil, err
	}
	return &aggregate.Aggregator{
		State: column.Type{Kind: column.Long},
		NewLifter: func() aggregate.Lifter {
			all, v := sharedOnes(), column.Longs()
			return func(_ []*column.Vector, n int) (*column.Vector, error) {
				if n > len(all) {
					all = ones(n)
				}
				v.Len, v.Longs = n, all[:n]
				return v, nil
			}
		},
		NewAccumulator: func(r aggregate.Resources) aggregate.Accumulator {
			sums := &longSums{zeroWhenEmpty: true}
			sums.share.Budget = r.Budget
			return sums
		},
	}, nil
}

func isSharedOnes(values []int64) bool { return len(values) > 0 && &values[0] == &sharedOnes()[0] }

// Package aggregate is the contract between the engine and its aggregators.
//
// An aggregator's state is a column. A [Lifter] turns raw values into a state per row; an
// [Accumulator] adds a vector of states into groups, and emits states of the type that it takes in.
// So the same code serves rollup, compaction, queries and partial results.
package aggregate

import (
	"errors"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/kernel"
	"github.com/ogham/ogham/internal/memory"
)

// ErrMalformed is what errors.Is finds in the error for a state that no accumulator would have emitted.
var ErrMalformed = errors.New("malformed sketch row")

// Definition checks a call, and returns the aggregator for it.
type Definition func(call Call) (*Aggregator, error)

// Aggregator is a call bound to its arguments' types. It is immutable, and shared by workers.
type Aggregator struct {
	// State is the type of the vectors that its lifters return and its accumulators take and emit.
	State column.Type
	// NewLifter returns a lifter for one goroutine.
	NewLifter func() Lifter
	// NewAccumulator returns an empty accumulator, cheaply: memory follows content.
	NewAccumulator func(Resources) Accumulator
	// Finish turns emitted states into results of type Result. When it is nil, states are results.
	Finish func(states *column.Vector) *column.Vector
	Result column.Type
	// Ordered says that results depend on the order of additions, as float sums do. The engine then
	// fixes that order by the data's layout, whatever the number of workers.
	Ordered bool
	// Guesser is set when the only argument is a sketch column whose gates can save work.
	Guesser Guesser
	// Joins says that the stored rows of that column may come joined: see column.Entries.Joined.
	Joins bool
}

// Lifter returns a state for each of n rows of arguments. The result may share their memory, and
// lives until the next call. A fault in one row is a *column.RowError.
//
// At ingestion the arguments' kinds can change from call to call: raw values of any kind, Mixed
// included, or finished states, which it returns as they are after checking their type.
type Lifter func(args []*column.Vector, n int) (*column.Vector, error)

// Resources is what an accumulator may use.
type Resources struct {
	// Budget is charged before memory is allocated, working space included.
	Budget *memory.Budget
	// Workers is the number of goroutines that Absorb and Emit may use.
	Workers int
	// Limits, unless nil, lets the accumulator drop the entries of a group that rank above its limit.
	Limits *Limits
}

// Accumulator holds a state for each group. One goroutine uses it at a time.
type Accumulator interface {
	// Add merges row i of states into group groups.Of(i). It keeps no pointer into states, starts no
	// goroutine that reads them, and gives an error or some answer, never a panic, for entries that
	// make no sense.
	Add(groups Groups, states *column.Vector) error
	// Absorb merges in another accumulator of the same aggregator and numbering of groups, and
	// leaves it empty and fit for reuse.
	Absorb(other Accumulator) error
	// Emit returns the states of the given distinct groups, in that order, in memory of their own and
	// with gates if the family has them. A group that saw nothing has the empty state. Emit may be
	// called again for other groups, but Add and Absorb may not follow it.
	Emit(groups []uint32) (*column.Vector, error)
	// Release returns the accumulator's memory to its budget and to any pool.
	Release()
}

// RunAdder is an Accumulator that gains from knowing that adjacent rows share a group.
type RunAdder interface {
	// AddRuns is Add with a group for each run of rows. Run i ends before row ends[i].
	AddRuns(groups Groups, ends []uint32, states *column.Vector) error
}

// Viewer is an Accumulator that can show its states more cheaply than it emits them.
type Viewer interface {
	// View is Emit, perhaps without gates, in memory that lives only until the next View, or the Release.
	View(groups []uint32) (*column.Vector, error)
}

// Groups gives each row of a batch a group.
type Groups struct {
	// IDs has a group for each row. When it is nil, every row belongs to Only.
	IDs  []uint32
	Only uint32
	// Count is above every id here, and never falls from one call to the next.
	Count int
}

// Of returns a row's group.
func (g Groups) Of(row int) uint32 {
	if g.IDs == nil {
		return g.Only
	}
	return g.IDs[row]
}

// Spread gives each row of some runs its run's group. It keeps them in buffer, which it may grow.
func (g Groups) Spread(ends []uint32, buffer *[]uint32) Groups {
	if g.IDs == nil {
		return g
	}
	*buffer = column.Resize(*buffer, int(ends[len(ends)-1]))
	kernel.Spread(*buffer, g.IDs, ends)
	return Groups{IDs: *buffer, Count: g.Count}
}

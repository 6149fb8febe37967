package reader

import (
	"slices"
	"sync"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/aggregate"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/internal/parallel"
)

// leastShare is the fewest groups with sketches that are worth a worker of their own.
const leastShare = 128

// evaluate computes a program's first n expressions over the groups, a chunk at a time. Workers share
// a chunk, so use gets each expression's values in several vectors, end to end.
func (a *aggregation) evaluate(program *expr.Program, n int, groups []uint32, use func(chunk []uint32, values [][]*column.Vector) error) error {
	workers := 1
	if slices.ContainsFunc(a.plan.grouping.results.fields, func(f column.Field) bool { return f.Type.Kind == column.Sketch }) {
		workers = a.plan.options.Workers
	}
	var shares []*groupShare
	for chunk := range slices.Chunk(groups, batchRows) {
		source := &groupSource{aggregation: a, groups: chunk, emitted: map[string]emitted{}}
		parts := max(min(workers, len(chunk)/leastShare), 1)
		for len(shares) < parts {
			shares = append(shares, &groupShare{evaluator: program.NewEvaluator(), vectors: make([]*column.Vector, n)})
		}
		err := parallel.Do(parts, parts, func(_, part int) error {
			return shares[part].evaluate(source, len(chunk)*part/parts, len(chunk)*(part+1)/parts)
		})
		if err != nil {
			return err
		}
		values := make([][]*column.Vector, n)
		for _, share := range shares[:parts] {
			for i, v := range share.vectors {
				values[i] = append(values[i], v)
			}
		}
		if err := use(chunk, values); err != nil {
			return err
		}
	}
	return nil
}

// groupShare is one worker's rows of a groupSource.
type groupShare struct {
	source    *groupSource
	from, to  int
	evaluator *expr.Evaluator
	vectors   []*column.Vector
}

func (s *groupShare) evaluate(source *groupSource, from, to int) error {
	s.source, s.from, s.to = source, from, to
	s.evaluator.Start(s)
	err := source.ctx.Err()
	for i := 0; i < len(s.vectors) && err == nil; i++ {
		s.vectors[i], err = s.evaluator.Eval(i)
	}
	return withoutRow(err)
}

// Len implements expr.Source.
func (s *groupShare) Len() int { return s.to - s.from }

// Column implements expr.Source.
func (s *groupShare) Column(name string) (*column.Vector, error) {
	whole, err := s.source.column(name)
	if err != nil || whole.Len == s.Len() {
		return whole, err
	}
	return new(column.Buffer).Gather(whole, appendRows(make([]uint32, 0, s.Len()), column.Selection{From: s.from, To: s.to})), nil
}

// groupSource shows some groups as rows. It emits a metric only if an expression asks for it, so a
// top ten finishes the other metrics of ten groups.
type groupSource struct {
	*aggregation
	groups []uint32

	mutex      sync.Mutex
	keyVectors []*column.Vector
	emitted    map[string]emitted
}

type emitted struct {
	vector *column.Vector
	err    error
}

func (s *groupSource) column(name string) (*column.Vector, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	found, known := s.emitted[name]
	if !known {
		found.vector, found.err = s.emit(name)
		s.emitted[name] = found
	}
	return found.vector, found.err
}

func (s *groupSource) emit(name string) (*column.Vector, error) {
	g := s.plan.grouping
	i := slices.IndexFunc(g.results.fields, func(f column.Field) bool { return f.Name == name })
	if i < len(g.keyKinds) {
		if s.keyVectors == nil {
			s.keyVectors = s.keys.Emit(s.groups)
		}
		return s.keyVectors[i], nil
	}
	i -= len(g.keyKinds)
	accumulator := s.accumulator(s.totals, i)
	emit := accumulator.Emit
	if viewer, ok := accumulator.(aggregate.Viewer); ok {
		emit = viewer.View
	}
	states, err := emit(s.groups)
	if err == nil && g.metrics[i].Finish != nil {
		states = g.metrics[i].Finish(states)
	}
	return states, err
}

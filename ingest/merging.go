package ingest

import "github.com/ogham/ogham/query"

// Merging returns the metric that combines stored values of a metric, read from the field of its own name.
// stamp names the field that has the times of a first or a last.
func Merging(metric query.Expr, stamp string) query.Expr {
	name := metric.Name()
	merging := query.Expr{Op: metric.Op, Args: []query.Expr{query.Col(name)}, Options: metric.Options, Alias: name}
	switch metric.Op {
	case "count":
		return query.LongSum(name).As(name)
	case "sum", "min", "max":
		return merging
	case "first", "last":
		merging.Args = append(merging.Args, query.Col(stamp))
		return merging
	case "cardinality":
		return query.HyperUnique(name).FromSketches().As(name)
	case "tuple":
		if len(metric.Args) > 1 {
			merging = merging.With("width", len(metric.Args)-1)
		}
	}
	return merging.FromSketches()
}

// Package analysis answers four questions about ids, each with one scan of a store, a snapshot or a
// tenant's view: [Overlap], [Retention], [Uniques] and [ABTest]. Every answer is made of [Figure]
// values, which carry 95% bounds. docs/analysis.md gives the statistics.
//
// A question is a struct with a Run method, and its answer marshals to JSON. Package request takes
// the same questions as text, with filters in SQL.
package analysis

// Package sketchcol has a package for each family of sketches: theta, tuple, hll, hyperunique and
// quantiles. Each holds the sketch as a value, its portable bytes, its column's layout and its merge.
// docs/sketches.md helps to choose among them.
package sketchcol

// Package property holds the tests that compare the whole engine with a naive evaluator: random
// events, stored in random layouts, asked random questions. A failure prints its seed.
package property

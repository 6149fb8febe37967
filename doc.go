// Package ogham is an embedded store for event data. It rolls events up into immutable,
// memory-mapped segments, and answers "how many distinct, and how do these sets overlap?" by merging
// their sketches where they lie.
//
// [Open] returns a [Store], which holds a [Table] for each [Schema]. A [Tx] adds rows to a table, all
// or none. Queries are built with package query, and give a [Result]. A [Snapshot] holds the store
// still for several queries, and a [View] confines them to one tenant. A [Job] shares work among processes.
//
// # Lifetimes
//
//   - A Store, Table, Snapshot or View may be used by any number of goroutines. So may a Tx, but
//     its calls take turns: to write in parallel, begin one for each goroutine.
//   - A Result, and each batch of a Scan, owns its memory. It stays valid after the store is closed.
//   - End each Tx with Commit or Rollback, and each Snapshot with Close. Until then the first holds
//     memory and files, and the second the disk space of segments that have since been replaced.
//   - Store.Close waits for the calls that are running, so it must not be called from the body of
//     a loop over Scan. It then rolls back what is open, and later calls return [ErrClosed].
//   - One Store writes a directory at a time, from its first write until Close. Any number, in any
//     process, may read it, and each query sees the latest commit.
package ogham

// Package hashes is what the Theta and tuple families share: sampled sets of hashes, their column,
// its gates, and the merge.
//
// # Column layout
//
// A hash has 63 bits and is never zero. A row is its hashes in ascending order. A row that is a
// sample ends with one more entry, its theta with the top bit set, which every hash of the row is
// below. In a tuple column each entry also has Width reals, which are zero for a theta.
//
//	row       0: exact      1: empty   2: sampled                3: sampled, nothing kept
//	Hashes  | h0   | h1   |          | h2   | h3   | 1<<63 + T | 1<<63 + U |
//	Reals   | a, b | c, d |          | e, f | g, h | 0, 0      | 0, 0      |
//	Gates     gate(h0)      255        gate(h2)                  gate(U)
//
// Read as unsigned numbers a row's entries ascend, theta included. So a merge stops at the first
// entry that is not below its own theta, and has missed nothing.
//
// # Gates
//
// A row's gate is its first entry on a log scale, with 8 steps an octave: 254 for the largest hashes,
// down to 0 for those below about 2^31. A limit L admits every hash whose gate is at most L.
//
// # The merge
//
// An accumulator keeps one number for each group, the ceiling that a hash must be below to matter.
// Entries that pass go to one log for all groups: short rows through a sieve, and long or joined
// ones skimmed a run at a time. Settling scatters the log by group, and sorts each group in a
// scratch table that fits in cache, which drops repeats and trims it to size. That happens at the
// end, and earlier only when a sample of the log shows that it would shrink.
//
// A segment may keep a column's entries as ranks in a dictionary. The merge then compares ranks, and
// looks up only those that pass.
package hashes

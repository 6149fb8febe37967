package kernel

// SieveRoom is the number of entries from which a Sieve is full.
const SieveRoom = 2048

// sieveSlack is how far a vector that is stored just short of SieveRoom reaches.
const sieveSlack = 8

// Sieve collects the leading entries of sorted rows that are below each row's bound. Its methods
// return the number of rows that they finished, which is all of them unless N reached SieveRoom.
type Sieve struct {
	// N entries have passed. Each has a group, a position, and either a hash or a rank.
	N int
	// Taken is how many entries of the first unfinished row have passed.
	Taken uint32
	// Marked is set when a row stops at a hash whose top bit is set, and may be when one is near.
	Marked bool

	Hashes                   [SieveRoom + sieveSlack]uint64
	Ranks, Groups, Positions [SieveRoom + sieveSlack]uint32
}

// SieveRows are runs of entries, each from a start up to an end, and their groups.
type SieveRows struct {
	Starts, Ends, Groups []uint32
}

// Slice returns the rows from one up to another.
func (r SieveRows) Slice(from, to int) SieveRows {
	return SieveRows{r.Starts[from:to], r.Ends[from:to], r.Groups[from:to]}
}

// SiftHashes passes the hashes of each row up to the first that is not below its bound.
func (s *Sieve) SiftHashes(rows SieveRows, bounds, hashes []uint64) (done int) {
	for n := len(bounds); done < n && s.N < SieveRoom; {
		to := n
		if useAVX2 {
			// The assembly leaves a row that is too near the end for a whole load.
			done += siftHashesAVX2(s, rows.Slice(done, n), bounds[done:], hashes)
			to = min(done+1, n)
		}
		done += s.siftHashesGeneric(rows.Slice(done, to), bounds[done:to], hashes)
	}
	return done
}

func (s *Sieve) siftHashesGeneric(rows SieveRows, bounds, hashes []uint64) int {
	n := uint(s.N)
	for row, bound := range bounds {
		start, end, group := rows.Starts[row], rows.Ends[row], rows.Groups[row]
		for at := start + s.Taken; at < end; at, n = at+1, n+1 {
			if n >= SieveRoom {
				s.N, s.Taken = int(n), at-start
				return row
			}
			hash := hashes[at]
			if hash >= bound {
				s.Marked = s.Marked || hash>>63 != 0
				break
			}
			s.Hashes[n], s.Groups[n], s.Positions[n] = hash, group, at
		}
		s.Taken = 0
	}
	s.N = int(n)
	return len(bounds)
}

// SiftRanks is SiftHashes for numbers that are packed at up to 31 bits each, lowest bit first.
// Bounds are below 1<<31.
func (s *Sieve) SiftRanks(rows SieveRows, bounds []uint32, packed []byte, width uint) (done int) {
	for n := len(bounds); done < n && s.N < SieveRoom; {
		to := n
		if useAVX2 {
			done += siftRanksAVX2(s, rows.Slice(done, n), bounds[done:], packed, width)
			to = min(done+1, n)
		}
		done += s.siftRanksGeneric(rows.Slice(done, to), bounds[done:to], packed, width)
	}
	return done
}

func (s *Sieve) siftRanksGeneric(rows SieveRows, bounds []uint32, packed []byte, width uint) int {
	n, mask := uint(s.N), uint32(1)<<width-1
	for row, bound := range bounds {
		start, end, group := rows.Starts[row], rows.Ends[row], rows.Groups[row]
		for at := start + s.Taken; at < end; at, n = at+1, n+1 {
			if n >= SieveRoom {
				s.N, s.Taken = int(n), at-start
				return row
			}
			rank := uint32(wordAt(packed, uint(at)*width)) & mask
			if rank >= bound {
				break
			}
			s.Ranks[n], s.Groups[n], s.Positions[n] = rank, group, at
		}
		s.Taken = 0
	}
	s.N = int(n)
	return len(bounds)
}

//go:build linux || darwin

package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

// wordsAtEnd copies words to the last bytes of page.
func wordsAtEnd(page []byte, words []uint64) []uint64 {
	all := unsafe.Slice((*uint64)(unsafe.Pointer(&page[0])), len(page)/8)
	return append(all[:len(all)-len(words)], words...)[len(all)-len(words):]
}

type sifted struct {
	value           uint64
	group, position uint32
}

func TestSieveEqualsAPlainLoop(t *testing.T) {
	page := pageBeforeAHole(t)
	unpackTwins(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for trial := range 640 {
			// Ranks take from 1 to 31 bits, and hashes 64.
			width := 1 + trial%32
			if width == 32 || trial%3 == 0 {
				width = 64
			}
			checkSieve(t, rng, page, width)
		}
	})
}

func checkSieve(t *testing.T, rng *rand.Rand, page []byte, width int) {
	values := make([]uint64, rng.IntN(300))
	for i := range values {
		values[i] = rng.Uint64() >> (64 - width) >> rng.IntN(20)
	}
	var rows SieveRows
	var bounds []uint64
	var ranks []uint32
	var want []sifted
	marked := false
	for range rng.IntN(600) {
		start, group, bound := rng.IntN(len(values)+1), rng.Uint32(), ^uint64(0)>>(64-min(width, 63))>>rng.IntN(3)
		end := min(start+rng.IntN(1<<rng.IntN(8)), len(values))
		rows = SieveRows{append(rows.Starts, uint32(start)), append(rows.Ends, uint32(end)), append(rows.Groups, group)}
		bounds, ranks = append(bounds, bound), append(ranks, uint32(bound))
		for ; start < end && values[start] < bound; start++ {
			want = append(want, sifted{values[start], group, uint32(start)})
		}
		marked = marked || start < end && values[start]>>63 != 0
	}
	s, packed := new(Sieve), packAtEnd(page, values, width)
	var got []sifted
	for done, n := 0, len(bounds); done < n; s.N = 0 {
		if width == 64 {
			done += s.SiftHashes(rows.Slice(done, n), bounds[done:], wordsAtEnd(page, values))
		} else {
			done += s.SiftRanks(rows.Slice(done, n), ranks[done:], packed, uint(width))
		}
		for i := range s.N {
			got = append(got, sifted{s.Hashes[i] | uint64(s.Ranks[i]), s.Groups[i], s.Positions[i]})
		}
	}
	if !slices.Equal(got, want) || marked && !s.Marked || s.Taken != 0 {
		t.Fatalf("%d bits: %d entries passed, want %d; marked is %v, want %v", width, len(got), len(want), s.Marked, marked)
	}
}

func TestLookupEqualsAPlainLoop(t *testing.T) {
	page := pageBeforeAHole(t)
	unpackTwins(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 2))
		for bits := range 65 {
			values, base, width := make([]uint64, lookupBlock+64), rng.Uint64(), int(PackedWidth(1<<bits-1))
			var ranks []uint32
			var want []uint64
			for i := range lookupBlock {
				values[i] = rng.Uint64() & (1<<bits - 1)
				ranks, want = append(ranks, uint32(i), uint32(lookupBlock+i)), append(want, values[i], base+values[i])
			}
			packAtEnd(page, values, max(width, 1))
			place := uint64(len(page)-len(values)*max(width, 1)/8)<<8 | uint64(width)
			// The third block starts too near the end, and there is no fourth.
			table := []uint64{0, place, base, place, 0, uint64(len(page)-7) << 8}
			for _, bad := range []uint32{2 * lookupBlock, 3 * lookupBlock} {
				got := make([]uint64, len(ranks)+2)
				if n := Lookup(got, append(ranks, bad, 0), table, page); !slices.Equal(got[:n], want) {
					t.Fatalf("%d bits: got %x, want %x", bits, got[:n], want)
				}
			}
		}
	})
}

func TestTableSortsOrGivesUpEmpty(t *testing.T) {
	page, table := pageBeforeAHole(t), new(Table)
	unpackTwins(t, func(t *testing.T) {
		rng, refused := rand.New(rand.NewPCG(3, 3)), 0
		const trials = 600
		for trial := range trials {
			low, span := rng.Uint64N(1<<62), 1+rng.Uint64N(1<<(1+rng.IntN(62)))
			hashes := make([]uint64, rng.IntN(1<<rng.IntN(14)))
			for i := range hashes {
				// Some are out of range, and some trials crowd the last slots.
				hashes[i] = low + span - rng.Uint64N(span>>(trial%4/3*8)+2)
			}
			table.Aim(low, low+span, 2*len(hashes))
			if table.Insert(hashes, 4) {
				want := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(hashes))), func(hash uint64) bool { return hash-low >= span })
				dst := wordsAtEnd(page, make([]uint64, rng.IntN(len(page)/8)))
				if n := table.Drain(dst); !slices.Equal(dst[:n], want[:min(len(want), len(dst))]) {
					t.Fatalf("trial %d: got %x, want %x", trial, dst[:n], want)
				}
			} else if refused++; trial%4 < 3 {
				t.Errorf("trial %d: %d uniform hashes were refused", trial, len(hashes))
			}
			if slices.Max(table.slots[:]) != 0 {
				t.Fatalf("trial %d left the table in use", trial)
			}
		}
		if refused == 0 {
			t.Error("no hashes were too crowded")
		}
	})
}

func TestScatterIsAStableSortByGroup(t *testing.T) {
	page := pageBeforeAHole(t)
	unpackTwins(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(4, 4))
		for n := range 200 {
			hashes, groups, cursors := make([]uint64, n), make([]uint32, n), make([]uint32, 1+rng.IntN(20))
			for i := range hashes {
				groups[i] = rng.Uint32N(uint32(len(cursors)))
				hashes[i] = uint64(groups[i])<<32 | uint64(i)
				for later := int(groups[i]) + 1; later < len(cursors); later++ {
					cursors[later]++
				}
			}
			dst, ends := wordsAtEnd(page, make([]uint64, n)), append(slices.Clone(cursors[1:]), uint32(n))
			Scatter(dst, cursors, hashes, groups)
			if !slices.Equal(dst, slices.Sorted(slices.Values(hashes))) || !slices.Equal(cursors, ends) {
				t.Fatalf("%d hashes became %x, with the cursors at %v", n, dst, cursors)
			}
		}
	})
}

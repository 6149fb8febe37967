package codec

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

// recurring returns n draws from so many hashes, of which one in ten has its top bit set.
func recurring(n, pool int) []uint64 {
	rng, hashes := rand.New(rand.NewPCG(1, 1)), make([]uint64, n)
	for i := range hashes {
		id := rng.Uint64N(uint64(pool))
		if hashes[i] = id * 0x9E3779B97F4A7C15 >> 1; id%10 == 1 {
			hashes[i] |= topBit
		}
	}
	return hashes
}

func rankedOf(hashes []uint64) *Ranked {
	r := rankingOf(slices.Clone(hashes))
	return must(ViewRanked(sectionOf(r.AppendRanks(nil, hashes)), sectionOf(r.AppendDictionary(nil)), len(hashes), r.Len()))
}

func TestRankedHashesComeBack(t *testing.T) {
	for _, hashes := range [][]uint64{{topBit + 1, topBit}, {^uint64(0), 0, 0}, recurring(900, 128), recurring(2000, 129), recurring(40_000, 9000)} {
		v, distinct := rankedOf(hashes), slices.Compact(slices.Sorted(slices.Values(hashes)))
		for _, from := range []int{0, 1, len(hashes)} {
			got := make([]uint64, len(hashes)-from)
			if err := v.ReadHashes(got, from); err != nil || !slices.Equal(got, hashes[from:]) {
				t.Errorf("%d hashes differ from %d on: %v", len(hashes), from, err)
			}
		}
		for _, hash := range hashes[:min(len(hashes), 2000)] {
			for _, near := range []uint64{hash - 1, hash, hash + 1} {
				if want, _ := slices.BinarySearch(distinct, near); int(must(v.Rank(near))) != want {
					t.Fatalf("%d hashes: %#x has rank %d, want %d", len(hashes), near, must(v.Rank(near)), want)
				}
			}
		}
		if err := v.Verify(); err != nil || v.Distinct() != len(distinct) || v.ReadHashes(make([]uint64, 1), len(hashes)) == nil {
			t.Errorf("%d hashes: %v, with %d distinct", len(hashes), err, v.Distinct())
		}
	}
}

func TestADictionaryIsChosenWhenItSavesAQuarter(t *testing.T) {
	for _, test := range []struct {
		n, pool int
		want    bool
	}{{0, 1, false}, {1000, 1, false}, {3, 2, false}, {1000, 1000, false}, {1000, 400, true}, {100_000, 150_000, false}, {100_000, 60_000, true}} {
		hashes := recurring(test.n, test.pool)
		r := NewRanking(hashes)
		if (r != nil) != test.want {
			t.Errorf("%d draws from %d: a dictionary is %v, want %v", test.n, test.pool, r != nil, test.want)
		} else if r != nil && len(r.AppendRanks(r.AppendDictionary(nil), hashes)) > 6*test.n {
			t.Errorf("%d draws from %d: it saves less than a quarter", test.n, test.pool)
		}
	}
}

// Few ranks verify their own pages and many verify all below their bound, but neither misses one.
func TestLookupVerifiesWhatItReads(t *testing.T) {
	hashes := recurring(60_000, 30_000)
	sound := rankedOf(hashes)
	const bad = 10*PageBytes + 100
	for _, batch := range []int{1, 500} {
		v, refused := rankedOf(hashes), 0
		v.dictionary.data[bad]++
		for from := 0; from+batch <= v.distinct; from += batch {
			ranks, got, want := make([]uint32, batch), make([]uint64, batch), make([]uint64, batch)
			for i := range ranks {
				ranks[i] = uint32(from + i)
			}
			must(0, sound.Lookup(want, ranks, uint32(from+batch)))
			if err := v.Lookup(got, ranks, uint32(from+batch)); errors.Is(err, damage(10*PageBytes)) {
				refused += batch
			} else if err != nil || !slices.Equal(got, want) {
				t.Fatalf("ranks from %d gave other hashes: %v", from, err)
			}
		}
		if refused == 0 || batch == 1 && refused > PageBytes/4 {
			t.Errorf("%d at a time, %d ranks were refused", batch, refused)
		}
	}
}

func TestVerifyFindsEachFaultOfRankedHashes(t *testing.T) {
	hashes := make([]uint64, 2*300)
	for i := range hashes {
		hashes[i] = uint64(i%300) << 8 // so a rank has 9 bits, and a whole block's hashes 15
	}
	for name, spoil := range map[string]func(ranks, dictionary []byte){
		"a rank past the end":  func(ranks, _ []byte) { ranks[0], ranks[1] = 0xff, 0xff },
		"a hash without rows":  func(ranks, _ []byte) { ranks[0], ranks[300*9/8] = 1, ranks[300*9/8]|0x10 },
		"blocks out of order":  func(_, dictionary []byte) { dictionary[17] = 0 },
		"a block past the end": func(_, dictionary []byte) { dictionary[14] = 1 },
		"blocks that overlap":  func(_, dictionary []byte) { copy(dictionary[24:32], dictionary[8:16]) },
	} {
		v := rankedOf(hashes)
		spoil(v.ranks.data, v.dictionary.data)
		v = must(ViewRanked(sectionOf(v.ranks.data), sectionOf(v.dictionary.data), v.n, v.distinct))
		if _, ok := errors.AsType[damage](v.Verify()); !ok {
			t.Errorf("%s: %v", name, v.Verify())
		}
	}
}

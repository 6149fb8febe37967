package intern

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
)

func missing(n int) []uint32 { return slices.Repeat([]uint32{Missing}, n) }

// randomText favours what a word could confuse: zeros, high bytes, and lengths around 8.
func randomText(random *rand.Rand) any {
	text := strings.Repeat("a", 6*random.IntN(2))
	for range random.IntN(5) {
		text += []string{"\x00", "\x01", "\x08", "a", "\xff"}[random.IntN(5)]
	}
	return text
}

func TestValuesAgreeWithAMapAndSortAsVectorsDo(t *testing.T) {
	reals := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(-1), math.Inf(1), -1.5, 1e-300}
	for kind, draw := range map[column.Kind]func(*rand.Rand) any{
		column.String: randomText,
		column.Long:   func(random *rand.Rand) any { return (random.Int64N(9000) - 4500) << (50 * random.IntN(2)) },
		column.Double: func(random *rand.Rand) any { return reals[random.IntN(len(reals))] },
	} {
		random, values, known := rand.New(rand.NewPCG(1, 2)), NewValues(kind), map[string]uint32{}
		for range 20 {
			items := make([]any, 1+random.IntN(3*block))
			for i := range items {
				if random.IntN(9) > 0 {
					items[i] = draw(random)
				}
			}
			v, _ := column.Of(items...)
			wantFound, wantAdded := numberByMap(known, v)
			ids := missing(v.Len)
			if all := values.Find(ids, v); !slices.Equal(ids, wantFound) || all == slices.Contains(ids, Missing) {
				t.Fatalf("%s: Find gave %v and %t, want %v", kind, ids, all, wantFound)
			}
			if err := values.Add(ids, v); err != nil || !slices.Equal(ids, wantAdded) {
				t.Fatalf("%s: Add gave %v and %v, want %v", kind, ids, err, wantAdded)
			}
			for row, back := 0, values.Vector(ids); row < v.Len; row++ {
				if column.Compare(v, row, back, row) != 0 {
					t.Fatalf("%#v came back as %#v", v.Value(row), back.Value(row))
				}
			}
		}
		sorted := values.Vector(values.Sorted())
		for row := 1; row <= len(known); row++ {
			if column.Compare(sorted, row-1, sorted, row) >= 0 {
				t.Fatalf("%#v sorted before %#v", sorted.Value(row-1), sorted.Value(row))
			}
		}
	}
}

func numberByMap(known map[string]uint32, v *column.Vector) (found, added []uint32) {
	before := uint32(len(known))
	found, added = make([]uint32, v.Len), make([]uint32, v.Len)
	for row := range v.Len {
		if v.IsNull(row) {
			continue
		}
		text := string(v.AppendText(nil, row))
		if known[text] == 0 {
			known[text] = uint32(len(known) + 1)
		}
		if found[row], added[row] = known[text], known[text]; known[text] > before {
			found[row] = Missing
		}
	}
	return found, added
}

func TestTuplesAgreeWithAMap(t *testing.T) {
	for width := 1; width <= 5; width++ {
		random, tuples, known := rand.New(rand.NewPCG(3, 4)), Tuples{Width: width}, map[[5]uint32]uint32{}
		for range 20 {
			n, before := random.IntN(4*block), uint32(len(known))
			columns, wantFound, wantAdded := make([][]uint32, width), missing(n), missing(n)
			for row := range n {
				var tuple [5]uint32
				for i := range columns {
					tuple[i] = random.Uint32N(4) | random.Uint32N(2)<<31
					columns[i] = append(columns[i], tuple[i])
				}
				if _, seen := known[tuple]; !seen {
					known[tuple] = uint32(len(known))
				}
				if wantAdded[row] = known[tuple]; known[tuple] < before {
					wantFound[row] = known[tuple]
				}
			}
			ids := make([]uint32, n)
			if all := tuples.Find(ids, columns); !slices.Equal(ids, wantFound) || all == slices.Contains(ids, Missing) {
				t.Fatalf("width %d: Find gave %v and %t, want %v", width, ids, all, wantFound)
			}
			if tuples.Add(ids, columns); !slices.Equal(ids, wantAdded) || tuples.Len() != len(known) {
				t.Fatalf("width %d: Add gave %v, want %v", width, ids, wantAdded)
			}
		}
	}
}

func TestMemoRemembersOnlyWhatIsSafeAndWorthIt(t *testing.T) {
	var memo Memo
	recall := func(v *column.Vector, want ...uint32) {
		t.Helper()
		ids, all := memo.Recall(nil, v)
		if !slices.Equal(ids, want) || all == slices.Contains(want, Missing) {
			t.Fatalf("recalled %v and %t, want %v", ids, all, want)
		}
		memo.Learn([]uint32{7, 8}, v)
	}
	v := column.Strings("a", "b")
	recall(v, Missing, Missing)
	recall(v, Missing, Missing)
	v.Dict.Stable = true
	recall(v, Missing, Missing)
	recall(v, 7, 8)
	v.Codes[1] = v.Dict.Append("c")
	recall(v, 7, Missing)

	large := column.Strings(make([]string, 6*codesPerValue)...)
	large.Len, large.Dict.Stable = 2, true
	for range 3 {
		recall(large, Missing, Missing)
	}
	recall(large, 7, 8)
}

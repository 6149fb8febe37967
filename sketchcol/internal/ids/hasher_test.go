package ids

import (
	"math"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
)

func hashOf(t *testing.T, rule Rule, values ...any) *Hashed[uint64] {
	t.Helper()
	v, err := column.Of(values...)
	if err != nil {
		t.Fatal(err)
	}
	rule.Seed = DataSketchesSeed
	hashed, err := NewHasher(rule, func(h1, _ uint64) uint64 { return h1 >> 1 }).Hash(v)
	if err != nil {
		t.Fatal(err)
	}
	return hashed
}

func TestWhichValuesAreOneID(t *testing.T) {
	text, typed := Rule{Hashing: column.HashText}, Rule{Hashing: column.HashTyped}
	for name, c := range map[string]struct {
		rule      Rule
		values    []any
		distinct  int
		spellings column.Spellings
	}{
		"text joins the spellings":  {text, []any{42, int32(42), 42.0, float32(42), "42", []int{42}}, 1, 0},
		"text never parses":         {text, []any{"007", 7, "7.0"}, 3, 0},
		"text keeps large integers": {text, []any{int64(1<<53 + 1), "9007199254740993", int64(1 << 53)}, 2, 0},
		"text writes fractions out": {text, []any{12345678.5, "12345678.5"}, 1, 0},
		"typed keeps them apart":    {typed, []any{42, 42.0, "42"}, 3, column.SpeltInteger | column.SpeltFloat | column.SpeltText},
		"typed lists are text":      {typed, []any{[]int{5}, "5"}, 1, column.SpeltText},
		"typed zeros and NaNs":      {typed, []any{0.0, math.Copysign(0, -1), math.NaN(), -math.NaN()}, 2, column.SpeltFloat},
		"nulls and blanks":          {typed, []any{nil, "", []any{"a", nil, "b"}}, 2, 0},
		"blanks on request":         {Rule{Hashing: column.HashText, KeepEmpty: true}, []any{nil, ""}, 1, 0},
	} {
		hashed := hashOf(t, c.rule, c.values...)
		slices.Sort(hashed.Entries)
		if distinct := len(slices.Compact(hashed.Entries)); distinct != c.distinct || hashed.Spellings != c.spellings {
			t.Errorf("%s: %d ids spelt %03b, want %d spelt %03b", name, distinct, hashed.Spellings, c.distinct, c.spellings)
		}
	}
}

// The expected hashes are those in one-item sketches that Druid wrote.
func TestTypedHashesAreDruids(t *testing.T) {
	got := hashOf(t, Rule{Hashing: column.HashTyped}, "a", 1, 1.0).Entries
	if want := []uint64{0x7b010785521dc117, 0x05a186bdcb7df915, 0x7ca3d7cae5ced285}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestRememberedHashesEqualFreshOnes(t *testing.T) {
	hasher := NewHasher(Rule{Hashing: column.HashTypedUTF16, Seed: DataSketchesSeed}, func(h1, _ uint64) uint64 { return h1 >> 1 })
	for _, values := range [][]string{{"a", "😀", ""}, {"😀", "b", "a"}} {
		v := column.Strings(values...)
		v.Dict.Stable, v.Codes, v.Len = true, []uint32{0, 1, 1, 2, 0}, 5
		got, err := hasher.Hash(v)
		if err != nil {
			t.Fatal(err)
		}
		want := hashOf(t, Rule{Hashing: column.HashTypedUTF16}, values[0], values[1], values[1], values[2], values[0])
		if !slices.Equal(got.Entries, want.Entries) || !slices.Equal(got.Offsets, want.Offsets) {
			t.Errorf("%q: got %v, want %v", values, got, want)
		}
	}
}

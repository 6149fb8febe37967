package column

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestDictionarySortsAsStringsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{0, 1, 63, 64, 5000} {
		texts := make([]string, n)
		for i := range texts {
			texts[i] = strings.Repeat("a", []int{0, 5, 12, 300}[random.IntN(4)])
			for range random.IntN(5) {
				texts[i] += []string{"\x00", "\x08", "a", "\xff"}[random.IntN(4)]
			}
		}
		v := Strings(texts...)
		v.Dict.Sort(v.Codes)
		slices.Sort(texts)
		for i, want := range texts {
			if v.Text(i) != want {
				t.Fatalf("value %d of %d is %q, want %q", i, n, v.Text(i), want)
			}
		}
	}
}

package hyperunique

import (
	"bytes"
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/internal/testenv"
)

func must[T any](value T, err error) T { return sketchtest.Must(value, err) }

func says(err error, words string) bool { return err != nil && strings.Contains(err.Error(), words) }

func sketchIn(v *column.Vector) Sketch { return sketchtest.Value(Family, v).(Sketch) }

func base64Of(v *column.Vector) string {
	return base64.StdEncoding.EncodeToString(sketchtest.Image(Family, v))
}

func built(ids *column.Vector) *column.Vector {
	return must(sketchtest.Build(defineHyperUnique, nil, ids))
}

func loaded(texts ...string) (*column.Vector, error) {
	return sketchtest.Build(defineHyperUnique, sketchtest.Options{"from_sketches": true}, column.Strings(texts...))
}

func sharedField(t *testing.T, file string, field int) (values []string) {
	for line := range strings.Lines(string(must(os.ReadFile(testenv.Shared(t, "data", "druid-tests", "hyperunique", file))))) {
		values = append(values, strings.Split(strings.TrimSpace(line), "\t")[field])
	}
	return values
}

// The expected images are Druid's.
func TestHashesAsDruidDoes(t *testing.T) {
	for id, want := range map[any]string{
		"1": "AQAAAQAAAAFREA==", 1: "AQAAAQAAAAFREA==", "2": "AQAAAQAAAAOzAg==", "10.1": "AQAAAQAAAAHNBA==", 10.1: "AQAAAQAAAAHNBA==",
		"def": "AQAAAQAAAACyEA==", "abc": "AQAAAQAAAAEkAQ==", "": "AQAAAEAAAA==", nil: "AQAAAAAAAA==",
	} {
		if got, again := base64Of(built(must(column.Of(id)))), base64Of(must(loaded(want))); got != want || again != want {
			t.Errorf("%#v: built %s and loaded %s, want %s", id, got, again, want)
		}
	}
}

func TestDruidsTestData(t *testing.T) {
	for _, c := range []struct {
		sketch       *column.Vector
		want, margin float64
	}{
		{built(column.Strings("a")), 1.0002442201269182, 0},
		{built(column.Strings("a", "b")), 2.000977198748901, 0},
		{built(column.Strings(sharedField(t, "druid.sample.numeric.tsv", 2)...)), 9.019833517963864, 0},
		{built(column.Strings(sharedField(t, "druid.sample.tsv", 1)...)), 3, 0.1},
		{must(loaded(sharedField(t, "druid.hll.sample.tsv", 2)...)), 4, 0.1},
	} {
		if got := must(sketchtest.Apply(Family, "estimate", c.sketch)).Doubles[0]; math.Abs(got-c.want) > c.margin {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
}

func TestFoldsAsDruidDoesInAnyOrder(t *testing.T) {
	texts := sharedField(t, "fold_order.base64.txt", 0)
	for turn := range 2 * len(texts) {
		if texts = append(texts[1:], texts[0]); turn == len(texts) {
			slices.Reverse(texts)
		}
		s := sketchIn(must(loaded(texts...)))
		h := must(readHeader(must(s.MarshalBinary())))
		if h.overflow != 29 || h.overflowBucket != 366 || math.Abs(s.Estimate()-10429189.446653817) > 1 {
			t.Errorf("turn %d: %v with the header %+v", turn, s, h)
		}
	}
}

// javaLongs returns the first n values of nextLong from java.util.Random(0).
func javaLongs(n int) []int64 {
	const multiplier = 0x5DEECE66D
	longs, state := make([]int64, n), uint64(multiplier)
	for i := range 2 * n {
		state = state*multiplier + 11
		longs[i/2] = longs[i/2]<<32 + int64(int32(state>>16))
	}
	return longs
}

// The expected estimates are those of Druid's HyperLogLogCollectorTest.
func TestEstimatesAsDruidDoes(t *testing.T) {
	longs := javaLongs(2_000_000)
	for n, want := range map[int]float64{
		11: 11.029647221949576, 21: 21.108407720752034, 51: 51.64575281885815, 101: 100.42231726408892,
		1001: 981.8579991802412, 2001: 1943.1337257462792, 5001: 4946.192042635218, 10_001: 9935.088157579434,
		20_001: 20366.1486889433, 50_001: 49433.56029693898, 100_001: 100615.26273314281,
		1_000_001: 980831.624899156, 2_000_000: 1982408.2608981386,
	} {
		s := sketchIn(must(sketchtest.Build(defineCardinality, nil, column.Longs(longs[:n]...))))
		if again := must(Decode(must(s.MarshalBinary()))); s.Estimate() != want || again.Estimate() != want {
			t.Errorf("%d values: got %v, and %v from its bytes, want %v", n, s.Estimate(), again.Estimate(), want)
		}
	}
}

// The logarithm is right if the exponentials of the midpoints to its neighbours lie on either side of x.
func TestLogarithmsAreTheNearestDoubles(t *testing.T) {
	exp := func(a, b float64) *big.Float {
		const halvings = 12
		x, sum, term := new(big.Float).SetPrec(160), big.NewFloat(1).SetPrec(160), big.NewFloat(1).SetPrec(160)
		x.SetMantExp(x.Add(big.NewFloat(a), big.NewFloat(b)), -1-halvings)
		for i := 1.0; i < 14; i++ {
			sum.Add(sum, term.Quo(term.Mul(term, x), big.NewFloat(i)))
		}
		for range halvings {
			sum.Mul(sum, sum)
		}
		return sum
	}
	for zeros := 1.0; zeros < buckets; zeros++ {
		x := buckets / zeros
		log := roundedLog(x)
		if exp(log, math.Nextafter(log, 0)).Cmp(big.NewFloat(x)) > 0 || exp(log, math.Nextafter(log, 99)).Cmp(big.NewFloat(x)) < 0 {
			t.Errorf("the logarithm of %v is not %v", x, log)
		}
	}
}

func TestRoundTripsAtEachBoundary(t *testing.T) {
	for _, n := range []int{0, 1, 100, 127, 128, 130, 135, 192, 193, 210, 5000, 100_000} {
		s := sketchIn(built(sketchtest.Longs(0, n)))
		image := must(s.MarshalBinary())
		count := must(readHeader(image)).count
		if dense := len(image) == headerBytes+payloadBytes; dense != (count >= leastDense) {
			t.Errorf("%d buckets in use take %d bytes", count, len(image))
		}
		if again := sketchIn(must(Family.Decode(image))); !bytes.Equal(must(again.MarshalBinary()), image) || again.Estimate() != s.Estimate() {
			t.Errorf("%v came back as %v", s, again)
		}
	}
}

func TestReadsVersionZero(t *testing.T) {
	sparse := []byte{0, 0, 1, 1, 0x4D, 0x10} // the id "1", at a position four lower than in version 1
	if got := base64Of(must(Family.Decode(sparse))); got != "AQAAAQAAAAFREA==" {
		t.Errorf("sparse: got %s", got)
	}
	image := sketchtest.Image(Family, built(sketchtest.Longs(0, 30_000)))
	clear(image[4:headerBytes]) // version 0 has no overflow
	if got := sketchtest.Image(Family, must(Family.Decode(slices.Concat(image[1:4], image[headerBytes:])))); image[1] == 0 || !bytes.Equal(got, image) {
		t.Errorf("dense: the header is %x, want %x with an offset", got[:headerBytes], image[:headerBytes])
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	for _, ids := range []int{1, 10, 120, 200, 3000, 100_000} {
		image := sketchtest.Image(Family, built(sketchtest.Longs(0, ids)))
		// A sparse form can end in entries of zeros, which hold nothing.
		for n := 1; n < len(bytes.TrimRight(image, "\x00")); n++ {
			if s, err := Decode(image[:n]); !says(err, "cut short") {
				t.Errorf("%d of the %d bytes for %d ids: %v, %v", n, len(image), ids, s, err)
			}
		}
	}
}

func TestLoadingNamesTheBadRow(t *testing.T) {
	for text, want := range map[string]string{
		"AQMDAAA6zJMXwR1ShQcBew==": "a Theta sketch",
		"AgEHDAMIAQAvgjsE":         "a DataSketches HLL sketch",
		"AQMIHoAAAAA=":             "a quantiles sketch",
		"AQEJAwQBzJP/////////fw==": "a tuple sketch",
		"AQAAAQAAAAFR":             "cut short",
		"AQAAAQAAAAUAEA==":         "out of range",
		"AQAAABQIAA==":             "overflow in bucket 2048",
		"AQAAAEEAAA==":             "a bucket holds 65",
	} {
		_, err := loaded("AQAAAQAAAAFREA==", "", text)
		if bad, ok := errors.AsType[*column.RowError](err); !ok || bad.Row != 2 || !says(err, want) {
			t.Errorf("%s: got %v, want row 2 and %q", text, err, want)
		}
	}
}

func TestUnionEqualsOneBuild(t *testing.T) {
	for _, n := range []int{10, 150, 40_000} {
		a, b := built(sketchtest.Longs(0, n)), built(sketchtest.Longs(int64(n/2), n))
		if got, want := must(sketchtest.Apply(Family, "union", b, a)), built(sketchtest.Longs(0, n+n/2)); base64Of(got) != base64Of(want) {
			t.Errorf("got %v, want %v", sketchIn(got), sketchIn(want))
		}
	}
}

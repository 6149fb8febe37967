package hll

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/internal/testenv"
	"github.com/ogham/ogham/sketchcol/internal/registers"
)

func must[T any](value T, err error) T { return sketchtest.Must(value, err) }

func says(err error, words string) bool { return err != nil && strings.Contains(err.Error(), words) }

func sketchIn(v *column.Vector) Sketch { return sketchtest.Value(Family, v).(Sketch) }

// rowOfLongs returns the sketch of n integers from first up, as a vector.
func rowOfLongs(lgK int, first int64, n int) *column.Vector {
	return must(sketchtest.Build(defineAggregator, sketchtest.Options{"size": int64(lgK)}, sketchtest.Longs(first, n)))
}

func sameContent(a, b Sketch) bool {
	return a.LgK() == b.LgK() && slices.Equal(a.row.Coupons, b.row.Coupons) && bytes.Equal(a.row.Registers, b.row.Registers)
}

func TestDecodesWhatJavaAndCppWrote(t *testing.T) {
	for _, n := range []int{0, 1, 10, 100, 1000, 10_000, 100_000, 1_000_000} {
		built := sketchIn(rowOfLongs(12, 0, n))
		for _, format := range formats {
			for _, writer := range []string{"java", "cpp"} {
				name := fmt.Sprintf("hll%c_n%d_%s.sk", format[4], n, writer)
				image := must(os.ReadFile(testenv.Shared(t, "data", "datasketches", writer, name)))
				s := sketchIn(must(Family.Decode(image)))
				if s.LgK() != 12 || s.Format() != format || math.Abs(s.Estimate()-float64(n)) > 0.02*float64(n) || (s.Estimate() == 0) != (n == 0) {
					t.Errorf("%s: %v", name, s)
				}
				if !sameContent(s, built) {
					t.Errorf("%s is not the sketch that its integers build here", name)
				}
				// Coupons are in table order there and address order here, but registers have one image.
				if again := must(s.MarshalBinary()); writer == "java" && (n <= 1 || n >= 1000) && !bytes.Equal(again, image) {
					t.Errorf("%s starts %x, but is written back as %x", name, image[:min(40, len(image))], again[:min(40, len(again))])
				}
			}
		}
	}
}

// The expected images are Druid's.
func TestHashesAsDruidDoes(t *testing.T) {
	for _, c := range []struct {
		id      any
		options sketchtest.Options
		want    string
	}{
		{"a", nil, "AgEHDAMIAQDhUv8P"},
		{"a", sketchtest.Options{"encoding": "UTF8"}, "AgEHDAMIAQAvgjsE"},
		{"a", sketchtest.Options{"hashing": "text"}, "AgEHDAMIAQAvgjsE"},
		{"a", sketchtest.Options{"hashing": "typed"}, "AgEHDAMIAQAvgjsE"},
		{1, nil, "AgEHDAMIAQAr8vsG"},
		{1.0, nil, "AgEHDAMIAQALpZ0P"},
		{float32(1), nil, "AgEHDAMIAQALpZ0P"},
		{"", nil, "AgEHDAMMAAA="},
		{nil, nil, "AgEHDAMMAAA="},
	} {
		image := sketchtest.Image(Family, must(sketchtest.Build(defineAggregator, c.options, must(column.Of(c.id)))))
		if got := base64.StdEncoding.EncodeToString(image); got != c.want {
			t.Errorf("%T %v with %v: got %s, want %s", c.id, c.id, c.options, got, c.want)
		}
	}
}

func TestRoundTripsAtEachBoundary(t *testing.T) {
	for _, lgK := range []int{4, 7, 8, 12, 21} {
		limit := registers.SparseLimit(lgK)
		for _, n := range []int{0, 1, 7, 8, min(limit, 5000), limit + 1 + limit/100, 50_000} {
			built := sketchIn(rowOfLongs(lgK, 0, n))
			for _, built.format = range formats {
				if s := must(Decode(must(built.MarshalBinary()))); !sameContent(s, built) || s.Format() != built.format || s.Estimate() != built.Estimate() {
					t.Errorf("%v came back as %v", built, s)
				}
			}
		}
	}
}

// spread has registers too far apart for four bits, so that HLL_4 needs exceptions.
func spread(format Format) Sketch {
	values := []byte{2, 16, 17, 18, 63, 2, 3, 40, 5, 2, 33, 32, 31, 4, 19, 2}
	return Sketch{format: format, row: registers.Row{Registers: values, HIP: 1234.5}}
}

func TestExceptionsRoundTrip(t *testing.T) {
	for _, format := range formats {
		if s := must(Decode(must(spread(format).MarshalBinary()))); !sameContent(s, spread(format)) || s.Estimate() != 1234.5 {
			t.Errorf("%s: %v", format, s.row)
		}
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	sketches := []Sketch{sketchIn(rowOfLongs(12, 0, 3)), sketchIn(rowOfLongs(12, 0, 20)), spread(HLL4), spread(HLL6), spread(HLL8)}
	for _, s := range sketches {
		image := must(s.MarshalBinary())
		for n := 1; n < len(image); n++ {
			if _, err := Decode(image[:n]); !says(err, "cut short") {
				t.Errorf("%d bytes of %v: %v", n, s, err)
			}
		}
	}
}

func TestDecodeRefusesDamage(t *testing.T) {
	list, nibbles, wide := sketchIn(rowOfLongs(12, 0, 2)), spread(HLL4), spread(HLL8)
	for want, c := range map[string]struct {
		Sketch
		at    int
		bytes []byte
	}{
		"serial version 2":       {list, atVersion, []byte{2}},
		"lgK 22":                 {list, atLgK, []byte{22}},
		"unknown mode":           {list, atMode, []byte{3}},
		"header of 3 words":      {list, atWords, []byte{3}},
		"their family is 15":     {list, atFamily, []byte{15}},
		"the value 0":            {list, 11, []byte{0}},
		"repeats a coupon":       {list, 8, []byte{1, 0, 0, 4, 1, 0, 0, 4}},
		"claims 2 coupons":       {list, 8, []byte{0, 0, 0, 0}},
		"register of 64":         {wide, 40, []byte{64}},
		"the estimate NaN":       {wide, atHIP, binary.LittleEndian.AppendUint64(nil, math.Float64bits(math.NaN()))},
		"claims 1 exceptions":    {nibbles, atExceptionCount, []byte{1}},
		"no register calls for":  {nibbles, 48, []byte{0}},
		"has registers from 200": {nibbles, atBase, []byte{200}},
	} {
		image := must(c.MarshalBinary())
		copy(image[c.at:], c.bytes)
		if _, err := Decode(image); !says(err, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLoadingNamesTheBadRow(t *testing.T) {
	for text, want := range map[string]string{
		"AQMDAAA6zJMXwR1ShQcBew==": "a Theta sketch",
		"AQMIHoAAAAA=":             "a quantiles sketch",
		"AQEJAwQBzJP/////////fw==": "a tuple sketch",
		"AQAAAQAAAAFREA==":         "not an HLL sketch",
		"AgEHDAMIAQAvgg==":         "cut short",
		"u17!":                     "not a sketch in base64",
	} {
		_, err := sketchtest.Build(defineAggregator, sketchtest.Options{"from_sketches": true}, column.Strings("AgEHDAMIAQAvgjsE", "", text))
		if bad, ok := errors.AsType[*column.RowError](err); !ok || bad.Row != 2 || !says(err, want) {
			t.Errorf("%s: got %v, want row 2 and %q", text, err, want)
		}
	}
}

package quantiles

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/internal/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sketchOf(k int, values ...float64) Sketch {
	return must(Family.Value(must(FromValues(k, [][]float64{values})), 0)).(Sketch)
}

func oneTo(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i + 1)
	}
	return values
}

func sharedFile(t *testing.T, path ...string) []byte {
	return must(os.ReadFile(testenv.Shared(t, append([]string{"data"}, path...)...)))
}

func TestDecodesWhatJavaAndCppWrote(t *testing.T) {
	for _, writer := range []string{"java", "cpp"} {
		for _, n := range []int{0, 1, 10, 100, 1000, 10_000, 100_000, 1_000_000} {
			name := fmt.Sprintf("quantiles_double_n%d_%s.sk", n, writer)
			data := sharedFile(t, "datasketches", writer, name)
			s, err := Decode(data)
			if err != nil || s.K() != 128 || s.N() != uint64(n) || s.IsExact() != (n < 1000) {
				t.Fatalf("%s: %v, %v", name, s, err)
			}
			if n == 0 {
				continue
			}
			if s.Min() != 1 || s.Max() != float64(n) || s.weightUpTo(s.Max()) != s.N() {
				t.Errorf("%s: %v weighs %d", name, s, s.weightUpTo(s.Max()))
			}
			if worst := worstRankError(s, oneTo(n)); worst > s.RankError() {
				t.Errorf("%s: a rank is off by %v", name, worst)
			}
			// Merging one sketch must leave it as it was, and C++ writes the form that we do.
			image := must(merged(t, 128, must(Family.Decode(data))).MarshalBinary())
			if !bytes.Equal(image, must(s.MarshalBinary())) || writer == "cpp" && !bytes.Equal(image[4:], data[4:]) {
				t.Errorf("%s changed on its way through a column", name)
			}
		}
	}
}

func TestOldImages(t *testing.T) {
	for n, median := range map[int]float64{50: 25, 1000: 497} {
		for release, refusal := range map[string]string{"0.3.0": "serial version 1", "0.6.0": "serial version 2", "0.8.0": "", "0.8.3": ""} {
			s, err := Decode(sharedFile(t, "datasketches", "legacy", fmt.Sprintf("Qk128_n%d_v%s.sk", n, release)))
			if refusal != "" && !says(err, refusal) || refusal == "" && (err != nil || s.Quantile(0.5) != median) {
				t.Errorf("n %d from %s: %v, %v", n, release, s, err)
			}
		}
	}
}

func says(err error, words string) bool { return err != nil && strings.Contains(err.Error(), words) }

// The images are Druid 33's for the same values.
func TestWritesDruidsBytes(t *testing.T) {
	for want, s := range map[string]Sketch{
		"AQMIHoAAAAA=": {},
		"AgMIGoAAAAADAAAAAAAAAAAAAAAAABRAAAAAAAAAFEAAAAAAAAAUQAAAAAAAABRAAAAAAAAAFEA=":                                             sketchOf(128, 5, 5, 5),
		"AgMIGoAAAAAHAAAAAAAAAAAAAAAAAATAAAAAIF+gAkIAAAAAAAAEwAAAAAAAAAAAAAAAAAAAAACamZmZmZm5PwAAAAAAAApAAAAAAAAAHEAAAAAgX6ACQg==": sketchOf(128, 7, 0, 1e10, 0.1, -2.5, 3.25, 0),
	} {
		if got := base64.StdEncoding.EncodeToString(must(s.MarshalBinary())); got != want {
			t.Errorf("%v is %s, want %s", s, got, want)
		}
	}
}

func TestEmptyImages(t *testing.T) {
	for _, text := range []string{"", "AQMIHoAAAAA=", "AgMIHoAAAAA="} {
		s, err := Decode(must(base64.StdEncoding.DecodeString(text)))
		if err != nil || s.N() != 0 || s.K() != 128 || !math.IsNaN(s.Min()) || !math.IsNaN(s.Quantile(0.5)) {
			t.Errorf("%q: %v, %v", text, s, err)
		}
	}
}

func TestRoundTripsAtEachBoundary(t *testing.T) {
	for _, k := range []int{MinK, 128, MaxK} {
		for _, n := range []int{1, 2*k - 1, 2 * k, 2*k + 1, 4*k - 1, 4 * k, 16*k - 1, 16 * k, 18*k + 1} {
			s := sketchOf(k, oneTo(n)...)
			again := must(Decode(must(s.MarshalBinary())))
			if again.K() != k || again.N() != uint64(n) || again.Min() != 1 || again.Max() != float64(n) || !slices.Equal(again.items, s.items) {
				t.Errorf("k %d, n %d: %v came back as %v", k, n, s, again)
			}
		}
	}
}

func TestDecodeRefusesDamage(t *testing.T) {
	good := must(sketchOf(4, oneTo(27)...).MarshalBinary())
	for length := 1; length < len(good); length++ {
		if _, err := Decode(good[:length]); !says(err, "cut short") {
			t.Errorf("cut to %d bytes: %v", length, err)
		}
	}
	double := func(x float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(x)) }
	for _, c := range []struct {
		at    int
		bytes []byte
		want  string
	}{
		{0, []byte{1}, "preamble"},
		{1, []byte{4}, "version 4"},
		{2, []byte{3}, "family is 3"},
		{3, []byte{0x1b}, "big-endian"},
		{3, []byte{0}, "cut short"},
		{4, []byte{3}, "power of two"},
		{4, []byte{0}, "power of two"},
		{15, []byte{1}, "limit"},
		{16, double(math.NaN()), "runs from NaN"},
		{24, double(2), "runs from 1 to 2"},
		{32, double(math.NaN()), "an item is NaN"},
		{len(good) - 8, double(1), "out of order"},
	} {
		data := slices.Clone(good)
		copy(data[c.at:], c.bytes)
		if _, err := Decode(data); !says(err, c.want) {
			t.Errorf("% x at %d: %v, want %q", c.bytes, c.at, err, c.want)
		}
	}
}

func TestQuantileIsTheFirstItemToReachItsWeight(t *testing.T) {
	s := sketchOf(8, randomValues(1, 1000, "ties")...)
	var spread []float64
	for level, run := range s.runs() {
		spread = append(spread, slices.Repeat(run, 1<<level)...)
	}
	slices.Sort(spread)
	for i := range 2001 {
		fraction := float64(i) / 2000
		if got, want := s.Quantile(fraction), spread[max(0, int(math.Ceil(fraction*1000))-1)]; got != want {
			t.Fatalf("at %v: %v, want %v", fraction, got, want)
		}
	}
}

func ExampleSketch_Histogram() {
	s := sketchOf(DefaultK, 12, 3, 48, 7, 95, 20, 31, 5)
	fmt.Println(s)
	fmt.Println(s.Histogram(10, 50))
	fmt.Println(s.CDF(10, 50))
	fmt.Println(s.CDF(50, 10))
	// Output:
	// quantiles sketch: 8 values, min 3, median 12, max 95, k 128, exact
	// [3 4 1] <nil>
	// [0.375 0.875 1] <nil>
	// [] split points must ascend, but 10 follows 50
}

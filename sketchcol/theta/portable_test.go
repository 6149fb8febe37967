package theta_test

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

	"github.com/ogham/ogham/column"
	. "github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/internal/testenv"
	"github.com/ogham/ogham/sketchcol/theta"
)

var define = theta.Family.Aggregators["theta"]

func sized(size int) Options { return Options{"size": int64(size)} }

func build(options Options, ids *column.Vector) *column.Vector {
	return Must(Build(define, options, ids))
}

func value(v *column.Vector) theta.Sketch { return Value(theta.Family, v).(theta.Sketch) }

func image(s theta.Sketch) []byte { return Must(s.MarshalBinary()) }

func sharedFile(t *testing.T, folder, name string) []byte {
	return Must(os.ReadFile(testenv.Shared(t, "data", "datasketches", folder, name)))
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func TestCheckValues(t *testing.T) {
	for _, test := range []struct {
		id   any
		want string
	}{
		{"a", "AQMDAAA6zJMXwR1ShQcBew=="},
		{1, "AQMDAAA6zJMV+X3LvYahBQ=="},
		{1.0, "AQMDAAA6zJOF0s7lytejfA=="},
		{"", "AQMDAAAeAAA="},
		{nil, "AQMDAAAeAAA="},
	} {
		if got := base64.StdEncoding.EncodeToString(image(value(build(nil, Must(column.Of(test.id)))))); got != test.want {
			t.Errorf("%#v gives %s, want %s", test.id, got, test.want)
		}
	}
}

func TestFilesFromJavaAndCpp(t *testing.T) {
	for _, n := range []int{0, 1, 10, 100, 1000, 10_000, 100_000, 1_000_000} {
		// The files are not trimmed to their size of 4096, but hold fewer than twice as many hashes.
		own := value(build(sized(8192), Longs(0, n))).Hashes()
		for _, writer := range []string{"java", "cpp"} {
			for _, kind := range []string{"theta", "theta_compressed"} {
				if kind != "theta" && n < 10 {
					continue
				}
				name := fmt.Sprintf("%s_n%d_%s.sk", kind, n, writer)
				s := Must(theta.Decode(sharedFile(t, writer, name)))
				if math.Abs(s.Estimate()-float64(n)) > 0.03*float64(n) || s.IsEmpty() != (n == 0) || s.IsExact() != (n <= 1000) {
					t.Errorf("%s: %v", name, s)
				}
				kept := s.Retained()
				if !slices.Equal(s.Hashes(), own[:kept]) || kept < len(own) && float64(own[kept])/(1<<63) < s.Theta() {
					t.Errorf("%s: its hashes are not all of ours that are below its theta", name)
				}
				// Druid writes a float where these files have spare bytes.
				want := sharedFile(t, "java", fmt.Sprintf("theta_n%d_java.sk", n))
				if n > 1 {
					binary.LittleEndian.PutUint32(want[12:], math.Float32bits(1))
				}
				if !bytes.Equal(image(s), want) {
					t.Errorf("%s: written as %.24x, want %.24x", name, image(s), want)
				}
			}
		}
	}
}

func TestASampleThatKeptNothingIsNotEmpty(t *testing.T) {
	for _, writer := range []string{"java", "cpp"} {
		s := Must(theta.Decode(sharedFile(t, writer, "theta_non_empty_no_entries_"+writer+".sk")))
		s = Must(theta.Decode(image(s)))
		lower, upper, err := s.Bounds(2)
		if s.IsEmpty() || s.Retained() != 0 || math.Abs(s.Theta()-0.01) > 1e-8 || err != nil || lower != 0 || upper < 100 {
			t.Errorf("%s: %v, from %v to %v, %v", writer, s, lower, upper, err)
		}
		if union := Must(theta.Union(s, value(build(nil, Longs(0, 1000))))); union.Theta() != s.Theta() || union.Retained() > 30 {
			t.Errorf("%s: its theta did not lower a union: %v", writer, union)
		}
	}
}

func TestSerialVersions1And2(t *testing.T) {
	for _, version := range []string{"v1", "v2"} {
		if s := Must(theta.Decode(sharedFile(t, "legacy", "theta_compact_empty_from_java_"+version+".sk"))); !s.IsEmpty() {
			t.Errorf("%s: %v, want it empty", version, s)
		}
		s := Must(theta.Decode(sharedFile(t, "legacy", "theta_compact_estimation_from_java_"+version+".sk")))
		lower, upper, err := s.Bounds(2)
		got := []float64{float64(s.Retained()), s.Theta(), s.Estimate(), lower, upper}
		want := []float64{4342, 0.531700444213199, 8166.25234614053, 7996.956955317471, 8339.090301078124}
		if err != nil || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-10 }) {
			t.Errorf("%s: %v, %v, want %v", version, got, err, want)
		}
	}
}

func TestUnorderedAndUpdatableImages(t *testing.T) {
	want := value(build(sized(16), Longs(0, 100)))
	preamble := image(want)[:24]
	unordered, updatable := slices.Clone(preamble), slices.Clone(preamble)
	unordered[5] &^= 16
	updatable[2], updatable[3], updatable[4], updatable[5] = 2, 4, 5, 0
	for _, hash := range slices.Backward(want.Hashes()) {
		unordered = binary.LittleEndian.AppendUint64(unordered, hash)
		updatable = binary.LittleEndian.AppendUint64(append(updatable, make([]byte, 8)...), hash)
	}
	for _, data := range [][]byte{unordered, updatable} {
		if got := Must(theta.Decode(data)); !bytes.Equal(image(got), image(want)) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestABadSketchIsAnErrorNamingItsRowAndColumn(t *testing.T) {
	sound := image(value(build(sized(16), Longs(0, 100))))
	changed := func(at int, to ...byte) []byte { return slices.Replace(slices.Clone(sound), at, at+len(to), to...) }
	load := func(bad string) error {
		_, err := Build(define, Options{"from_sketches": true}, column.Strings(base64.StdEncoding.EncodeToString(sound), "", bad))
		return err
	}
	for want, data := range map[string][]byte{
		"another seed":                  changed(6, 0x11),
		"wrong family: an HLL sketch":   changed(2, 7),
		"wrong family: a tuple sketch":  changed(2, 9),
		"wrong family: the state of":    changed(2, 4),
		"unknown family":                changed(2, 99),
		"serial version 5":              changed(1, 5),
		"preamble cannot be 4 words":    changed(0, 4),
		"big-endian":                    changed(5, 0x1b),
		"marked as empty":               changed(5, 0x1e),
		"cut short":                     changed(8, 0xff, 0xff, 0xff, 0xff),
		"theta, 0x0, is out of range":   changed(16, 0, 0, 0, 0, 0, 0, 0, 0),
		"is not below its theta":        changed(16, 1, 0, 0, 0, 0, 0, 0, 0),
		"twice":                         changed(24, sound[32:40]...),
		"claims 16 hashes, but holds 1": changed(24, 0, 0, 0, 0, 0, 0, 0, 0),
	} {
		wantError(t, load(base64.StdEncoding.EncodeToString(data)), `row 3, column "c0"`, want)
	}
	for n := 1; n < len(sound); n++ {
		wantError(t, load(base64.StdEncoding.EncodeToString(sound[:n])), `row 3, column "c0"`, "cut short")
	}
	wantError(t, load("user 17!"), `row 3, column "c0"`, "not a sketch in base64")
}

func TestACompressedImageCutShort(t *testing.T) {
	sound := sharedFile(t, "java", "theta_compressed_n100_java.sk")
	for n := 1; n < len(sound); n++ {
		_, err := theta.Decode(sound[:n])
		wantError(t, err, "cut short")
	}
}

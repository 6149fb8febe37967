package tuple_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ogham/ogham/column"
	. "github.com/ogham/ogham/internal/sketchtest"
	"github.com/ogham/ogham/internal/testenv"
	"github.com/ogham/ogham/sketchcol/theta"
	"github.com/ogham/ogham/sketchcol/tuple"
)

var define = tuple.Family.Aggregators["tuple"]

func build(size int, args ...*column.Vector) *column.Vector {
	return Must(Build(define, Options{"size": int64(size)}, args...))
}

func value(v *column.Vector) tuple.Sketch { return Value(tuple.Family, v).(tuple.Sketch) }

func image(s tuple.Sketch) []byte { return Must(s.MarshalBinary()) }

func thetaHashes(size int, ids *column.Vector) []uint64 {
	return Value(theta.Family, Must(Build(theta.Family.Aggregators["theta"], Options{"size": int64(size)}, ids))).(theta.Sketch).Hashes()
}

func sharedFile(t *testing.T, writer, name string) []byte {
	return Must(os.ReadFile(testenv.Shared(t, "data", "datasketches", writer, name+"_"+writer+".sk")))
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func TestFilesFromJavaAndCpp(t *testing.T) {
	for _, n := range []int{0, 1, 10, 100, 1000, 10_000, 100_000, 1_000_000} {
		for _, width := range []int{1, 3} {
			name := fmt.Sprintf("aod_%d_n%d", width, n)
			file := sharedFile(t, "java", name)
			s := Must(tuple.Decode(file))
			if math.Abs(s.Estimate()-float64(n)) > 0.03*float64(n) || s.IsEmpty() != (n == 0) || s.Width() != width {
				t.Errorf("%s: %v", name, s)
			}
			// Each key's values are the key itself, so they hash to the sketch's hashes.
			var keys []int64
			for hash, values := range s.All() {
				keys = append(keys, int64(values[0]))
				if slices.Min(values) != slices.Max(values) || len(keys)%50 == 1 && thetaHashes(16, column.Longs(int64(values[0])))[0] != hash {
					t.Fatalf("%s: %#x has the values %v", name, hash, values)
				}
			}
			if !slices.Equal(slices.Sorted(maps.Keys(maps.Collect(s.All()))), thetaHashes(8192, column.Longs(keys...))) {
				t.Errorf("%s: its hashes are not those of its keys", name)
			}
			if own := image(s); len(own) != len(file) || !bytes.Equal(own[:min(len(own), 24)], file[:min(len(file), 24)]) {
				t.Errorf("%s: written as %d bytes from %.24x, want %d from %.24x", name, len(own), own, len(file), file)
			}
			if !bytes.Equal(image(Must(tuple.Decode(sharedFile(t, "cpp", name)))), image(s)) {
				t.Errorf("%s: the C++ file differs from Java's", name)
			}
		}
	}
	for _, writer := range []string{"java", "cpp"} {
		s := Must(tuple.Decode(sharedFile(t, writer, "aod_1_non_empty_no_entries")))
		if s = Must(tuple.Decode(image(s))); s.IsEmpty() || s.Retained() != 0 || math.Abs(s.Theta()-0.01) > 1e-8 {
			t.Errorf("%s: a sample that kept nothing is %v", writer, s)
		}
	}
}

func TestQuickSelectImage(t *testing.T) {
	want := value(build(4, Longs(0, 50), Longs(100, 50), Longs(200, 50)))
	data := append(image(want)[:16], 2, 3, 0, 0, 0, 0, 0x80, 0x3f, 4, 0, 0, 0, 0, 0, 0, 0)
	data[3] = 2
	keys, values, slot := make([]uint64, 8), make([]float64, 16), 7
	for hash, own := range want.All() {
		keys[slot] = hash
		copy(values[2*slot:], own)
		slot -= 2
	}
	data = Must(binary.Append(Must(binary.Append(data, binary.LittleEndian, keys)), binary.LittleEndian, values))
	if got := Must(tuple.Decode(data)); !bytes.Equal(image(got), image(want)) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestABadSketchIsAnErrorNamingItsRowAndColumn(t *testing.T) {
	sound := image(value(build(4, Longs(0, 50), Longs(0, 50), Longs(0, 50))))
	changed := func(at int, to ...byte) []byte { return slices.Replace(slices.Clone(sound), at, at+len(to), to...) }
	load := func(bad []byte) error {
		encode := base64.StdEncoding.EncodeToString
		_, err := Build(define, Options{"width": int64(2)}, column.Strings(encode(sound), "", encode(bad)))
		return err
	}
	for want, data := range map[string][]byte{
		"another seed":                 changed(6, 0x11),
		"wrong family: a Theta sketch": changed(2, 3),
		"has 1 values a key, but the":  image(value(build(4, Longs(0, 50), Longs(0, 50)))),
		"its width is 0":               changed(5, 0),
		"generic tuple sketch":         changed(3, 1),
		"state of a union":             changed(3, 4),
		"serial version 2":             changed(1, 2),
		"big-endian":                   changed(4, 9),
		"marked as empty":              changed(4, 12),
		"cut short":                    changed(16, 0xff, 0xff, 0xff, 0xff),
		"is not below its theta":       changed(8, 1, 0, 0, 0, 0, 0, 0, 0),
		"twice":                        changed(24, sound[32:40]...),
	} {
		wantError(t, load(data), `row 3, column "c0"`, want)
	}
	for n := 1; n < len(sound); n++ {
		wantError(t, load(sound[:n]), `row 3, column "c0"`, "cut short")
	}
}

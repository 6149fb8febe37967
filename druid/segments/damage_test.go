package segments_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/ogham/ogham/druid/segments"
	"github.com/ogham/ogham/internal/smooshtest"
	"github.com/ogham/ogham/segment"
)

var errUnsupported = errors.ErrUnsupported

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want %v with %q", err, kind, text)
	}
}

func writeFile(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	must(0, os.WriteFile(path, data, 0o644))
	return path
}

// zipped writes the folders into one zip, each under its prefix.
func zipped(t *testing.T, folders map[string]fstest.MapFS) string {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for prefix, folder := range folders {
		for name, file := range folder {
			must(must(w.Create(prefix + name)).Write(file.Data))
		}
	}
	must(0, w.Close())
	return writeFile(t, "index.zip", data.Bytes())
}

func TestWaysToStoreASegment(t *testing.T) {
	folder := smooshtest.Unpack(t, fixture("lzf")).Pack(1)
	unzipped := t.TempDir()
	must(0, os.CopyFS(unzipped, folder))
	plain := zipped(t, map[string]fstest.MapFS{"": folder})
	byFinder := zipped(t, map[string]fstest.MapFS{"0/": folder, "__MACOSX/0/._": folder})
	two := zipped(t, map[string]fstest.MapFS{"0/": folder, "1/": folder})
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	for _, path := range []string{unzipped, plain, filepath.Dir(plain), byFinder} {
		s := must(segments.Open(path))
		sameRows(t, must(readRows(s)), eventRows(301, plainNames...))
		must(0, s.Close())
	}
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
	_, err := segments.Open(two)
	wantError(t, err, nil, "holds 2 segments")
}

func TestWhatIsNoSegment(t *testing.T) {
	whole := must(os.ReadFile(fixture("lzf")))
	for _, path := range []string{t.TempDir(), writeFile(t, "a.csv", []byte("a,b\n")), writeFile(t, "cut.zip", whole[:len(whole)/2]), zipped(t, nil)} {
		_, err := segments.Open(path)
		wantError(t, err, segments.ErrNotSegment, path)
	}
}

func TestDamagedZip(t *testing.T) {
	data := must(os.ReadFile(fixture("lzf")))
	data[len(data)/2]++
	_, err := segments.Open(writeFile(t, "index.zip", data))
	wantError(t, err, segment.ErrCorrupt, "00000.smoosh")
}

func TestZipBombsAreNotUnpacked(t *testing.T) {
	for name, sizes := range map[string][]uint64{"one file": {1 << 40}, "many files": slices.Repeat([]uint64{30 << 20}, 3)} {
		var data bytes.Buffer
		w := zip.NewWriter(&data)
		for _, size := range sizes {
			must(w.CreateRaw(&zip.FileHeader{Name: "00000.smoosh", Method: zip.Deflate, UncompressedSize64: size}))
		}
		must(0, w.Close())
		_, err := segments.Open(writeFile(t, name, data.Bytes()))
		wantError(t, err, nil, "would unpack to over 200 times its size")
	}
}

func TestFaultsAreNamed(t *testing.T) {
	files := smooshtest.Unpack(t, fixture("rollup"))
	replaced := func(name, old, with string) fstest.MapFS {
		if !bytes.Contains(files[name], []byte(old)) {
			t.Fatalf("%s does not hold %q", name, old)
		}
		return files.With(name, bytes.Replace(files[name], []byte(old), []byte(with), 1)).Pack(1)
	}
	outer := func(name string, change func([]byte) []byte) fstest.MapFS {
		folder := files.Pack(1)
		if folder[name].Data = change(folder[name].Data); folder[name].Data == nil {
			delete(folder, name)
		}
		return folder
	}
	for _, test := range []struct {
		folder fstest.MapFS
		kind   error
		text   string
	}{
		{outer("version.bin", func([]byte) []byte { return []byte{0, 0, 0, 10} }), errUnsupported, "format 10"},
		{outer("00000.smoosh", func([]byte) []byte { return nil }), fs.ErrNotExist, "00000.smoosh"},
		{outer("00000.smoosh", func(b []byte) []byte { return b[:len(b)-1] }), segment.ErrCorrupt, `"unique" ends at byte`},
		{outer("meta.smoosh", func(b []byte) []byte { return append(b, "twin,0,0,99\n"...) }), segment.ErrCorrupt, "two files share"},
		{files.With("most", nil).Pack(1), segment.ErrCorrupt, `does not list "most"`},
		{files.With("tags", smooshtest.Unpack(t, fixture("lzf"))["tags"]).Pack(1), segment.ErrCorrupt, "301 values, not 12"},
		{replaced("theta", "thetaSketch", "otherSketch"), errUnsupported, `column "theta" (type "COMPLEX<otherSketch>")`},
		{replaced("theta", "}]}\x01", "}]}\x02"), errUnsupported, "split among several files"},
		{replaced("theta", "\xcc\x93", "\x00\x01"), segment.ErrCorrupt, `column "theta", 00000.smoosh at offset`},
		{replaced("metadata.drd", `"lgK":6`, `"lgK":60`), errUnsupported, `column "hll"`},
		{replaced("metadata.drd", `"MINUTE"`, `"FORTNIGHT"`), errUnsupported, "query granularity"},
		{replaced("index.drd", "\x01\x8c\xc2\x51\xf4\x00", "\x01\x8c\xc2\x51\xf4\x01"), segment.ErrCorrupt, "outside the segment's interval"},
	} {
		_, err := readFolder(test.folder)
		wantError(t, err, test.kind, test.text)
	}
}

// Druid's files have no checksums, so a change may go unseen, but it must not panic.
func TestChangedAndCutFilesNeverPanic(t *testing.T) {
	step := 7
	if testing.Short() {
		step = 31
	}
	for _, sample := range []string{"lzf", "none", "auto", "rollup-zstd"} {
		files := smooshtest.Unpack(t, fixture(sample))
		for i, name := range files.Names() {
			owner, _, _ := strings.Cut(name, ".")
			if _, isColumn := files[owner]; !isColumn || sample == "auto" && owner == "tags" {
				owner = "__time"
			}
			header := max(bytes.Index(files[name], []byte("}]}")), 0)
			for at := header + i%step; at < min(len(files[name]), header+150); at += step {
				changed := bytes.Clone(files[name])
				changed[at] ^= 1 << (at % 8)
				for _, data := range [][]byte{changed, files[name][:at]} {
					if _, err := readFolder(files.With(name, data).Pack(1), owner); err != nil && !errors.Is(err, segment.ErrCorrupt) && !errors.Is(err, errUnsupported) {
						t.Fatalf("%s, %s, offset %d: %v", sample, name, at, err)
					}
				}
			}
		}
	}
}

package fuzz

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ogham/ogham/druid/segments"
	"github.com/ogham/ogham/internal/segtest"
	"github.com/ogham/ogham/internal/smooshtest"
	"github.com/ogham/ogham/segment"
)

func druidSegmentSamples(f *testing.F) (samples []smooshtest.Files) {
	for _, name := range []string{"lzf", "none", "uncompressed", "auto", "rollup", "rollup-zstd", "zstd"} {
		samples = append(samples, smooshtest.Unpack(f, filepath.Join("..", "druid", "segments", "testdata", name+".zip")))
	}
	return samples
}

// FuzzDruidSegment replaces one file inside a segment that Druid wrote.
func FuzzDruidSegment(f *testing.F) {
	samples := druidSegmentSamples(f)
	for i, files := range samples {
		for j, name := range files.Names() {
			if len(files[name]) < 12<<10 {
				f.Add(uint8(i), uint8(j), files[name])
			}
		}
	}
	f.Fuzz(func(t *testing.T, sample, file uint8, data []byte) {
		files := samples[int(sample)%len(samples)]
		name := files.Names()[int(file)%len(files)]
		owner, suffix, _ := strings.Cut(name, ".")
		if suffix == "drd" {
			owner = ""
		}
		checkDruidSegment(t, files.With(name, data).Pack(1), owner)
	})
}

// FuzzDruidSegmentList replaces the list of where a segment's files lie.
func FuzzDruidSegmentList(f *testing.F) {
	folder := druidSegmentSamples(f)[0].Pack(2)
	f.Add(folder["meta.smoosh"].Data)
	f.Fuzz(func(t *testing.T, list []byte) {
		folder["meta.smoosh"].Data = list
		checkDruidSegment(t, folder, "")
	})
}

// checkDruidSegment fails unless the first rows of one column, or of all, are in range or are refused
// for a known reason.
func checkDruidSegment(t *testing.T, folder fs.FS, only string) {
	refused := func(err error) bool {
		if err != nil && !errors.Is(err, segment.ErrCorrupt) && !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("neither damaged, unsupported nor missing: %v", err)
		}
		return err != nil
	}
	s, err := segments.OpenFS(folder, "fuzzed")
	if refused(err) {
		return
	}
	defer s.Close()
	for _, c := range s.Columns {
		if only != "" && c.Name != only {
			continue
		}
		for batch, err := range s.Batches(c.Name) {
			if refused(err) {
				break
			}
			v := batch.Vectors[0]
			if v.Len == 0 || v.Type.Kind != c.Type.Kind {
				t.Fatalf("column %q of type %s gave %d rows of %s", c.Name, c.Type, v.Len, v.Type)
			}
			for row := range min(v.Len, 400) {
				if _, err := segtest.AppendRow(nil, v, row); err != nil {
					t.Fatal(err)
				}
			}
			break
		}
	}
}

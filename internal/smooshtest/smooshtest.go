// Package smooshtest takes Druid's segments apart and puts them together again, so that tests can
// change one of the files inside.
package smooshtest

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// Files holds the files inside a segment, by name.
type Files map[string][]byte

// Unpack reads a sound, zipped segment of one chunk.
func Unpack(t testing.TB, path string) Files {
	t.Helper()
	archive, err := zip.OpenReader(path)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	read := func(name string) []byte {
		data, err := fs.ReadFile(archive, name)
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	chunk, files := read("00000.smoosh"), Files{}
	for _, line := range strings.Fields(string(read("meta.smoosh")))[1:] {
		var start, end int
		name, place, _ := strings.Cut(line, ",")
		if _, err := fmt.Sscanf(place, "0,%d,%d", &start, &end); err != nil {
			t.Fatal(err)
		}
		files[name] = chunk[start:end:end]
	}
	return files
}

// Names returns the files' names, in order.
func (f Files) Names() []string { return slices.Sorted(maps.Keys(f)) }

// With returns a copy in which one file has other content or, given nil, is gone.
func (f Files) With(name string, data []byte) Files {
	changed := maps.Clone(f)
	if changed[name] = data; data == nil {
		delete(changed, name)
	}
	return changed
}

// Pack returns a segment's folder, with the files dealt among so many chunks.
func (f Files) Pack(chunks int) fstest.MapFS {
	folder, list := fstest.MapFS{"version.bin": {Data: []byte{0, 0, 0, 9}}}, fmt.Appendf(nil, "v1,2147483647,%d\n", chunks)
	contents := make([][]byte, chunks)
	for i, name := range f.Names() {
		content := &contents[i%chunks]
		list = fmt.Appendf(list, "%s,%d,%d,%d\n", name, i%chunks, len(*content), len(*content)+len(f[name]))
		*content = append(*content, f[name]...)
	}
	for i, content := range contents {
		folder[fmt.Sprintf("%05d.smoosh", i)] = &fstest.MapFile{Data: content}
	}
	folder["meta.smoosh"] = &fstest.MapFile{Data: list}
	return folder
}

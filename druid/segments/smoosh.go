package segments

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/ogham/ogham/segment"
)

const (
	versionName = "version.bin"
	listName    = "meta.smoosh"
	// maxChunks allows 128 GiB.
	maxChunks = 64
)

// chunk is a file that can be read anywhere.
type chunk struct {
	io.ReaderAt
	name  string
	size  int64
	close func() error
}

// smoosh is Druid's archive: many small files laid end to end in a few chunks.
type smoosh struct {
	list   *chunk
	chunks map[int]*chunk
	files  map[string]place
}

type place struct {
	chunk      int
	start, end int64
}

// openChunk opens a file. One that can only be read in order, as in a zip, is copied to a temporary file.
func openChunk(files fs.FS, name string) (*chunk, error) {
	info, err := fs.Stat(files, name)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	if anywhere, ok := file.(io.ReaderAt); ok {
		return &chunk{anywhere, name, info.Size(), file.Close}, nil
	}
	defer file.Close()
	spool, err := os.CreateTemp("", "ogham-*.smoosh")
	if err != nil {
		return nil, err
	}
	c := &chunk{ReaderAt: spool, name: name, close: spool.Close}
	// Where an open file can lose its name, not even a crash leaves it behind.
	if os.Remove(spool.Name()) != nil {
		c.close = func() error { return errors.Join(spool.Close(), os.Remove(spool.Name())) }
	}
	if c.size, err = io.Copy(spool, file); err == nil {
		return c, nil
	}
	if _, ofDisk := errors.AsType[*fs.PathError](err); !ofDisk {
		err = fmt.Errorf("%w: %w", segment.ErrCorrupt, err)
	}
	return nil, errors.Join(fmt.Errorf("unpacking %s: %w", name, err), c.close())
}

func (c *chunk) whole(r *reading) span { return span{r, c, 0, c.size} }

func checkVersion(files fs.FS, path string) error {
	c, err := openChunk(files, versionName)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer func() { _ = c.close() }()
	s := c.whole(&reading{path: path})
	if version := s.count(be); s.err == nil && version != 9 {
		return fmt.Errorf("%s: %w: Druid's segment format %d; only 9 can be read", path, errors.ErrUnsupported, version)
	}
	return s.err
}

// load reads the list: a header line, and then "name,chunk,start,end" for each file.
func (m *smoosh) load(files fs.FS, path string) (err error) {
	if m.list, err = openChunk(files, listName); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	m.chunks, m.files = map[int]*chunk{}, map[string]place{}
	s := m.list.whole(&reading{path: path})
	header, lines, _ := strings.Cut(string(s.bytes()), "\n")
	if !strings.HasPrefix(header, "v1,") {
		s.damaged("it does not start with v1")
	}
	s.at = int64(len(header)) + 1
	for line := range strings.Lines(lines) {
		name, p, ok := parsePlace(strings.TrimRight(line, "\r\n"))
		if _, repeated := m.files[name]; !ok || repeated {
			s.damaged("%.80q is not the place of another file", line)
		}
		if s.err != nil {
			return s.err
		}
		if m.chunks[p.chunk] == nil {
			c, err := openChunk(files, fmt.Sprintf("%05d.smoosh", p.chunk))
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			m.chunks[p.chunk] = c
		}
		if c := m.chunks[p.chunk]; p.end > c.size {
			s.damaged("%q ends at byte %d, but %s has only %d", name, p.end, c.name, c.size)
		}
		m.files[name], s.at = p, s.at+int64(len(line))
	}
	m.checkApart(m.list.whole(s.reading))
	return s.err
}

func parsePlace(line string) (name string, p place, ok bool) {
	var numbers [3]int64
	for i := range numbers {
		comma := strings.LastIndexByte(line, ',')
		n, err := strconv.ParseUint(line[comma+1:], 10, 31)
		if comma < 0 || err != nil {
			return "", p, false
		}
		numbers[i], line = int64(n), line[:comma]
	}
	p = place{chunk: int(numbers[2]), start: numbers[1], end: numbers[0]}
	return line, p, p.chunk < maxChunks && p.start <= p.end
}

// checkApart refuses files that share bytes, by which a small segment could pose as a huge one.
func (m *smoosh) checkApart(list span) {
	places := slices.SortedFunc(maps.Values(m.files), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.chunk, b.chunk), cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	for i := 1; i < len(places); i++ {
		if places[i].chunk == places[i-1].chunk && places[i].start < places[i-1].end {
			list.damaged("two files share byte %d of chunk %d", places[i].start, places[i].chunk)
		}
	}
}

func (m *smoosh) file(r *reading, name string) span {
	p, ok := m.files[name]
	if !ok {
		missing := span{reading: r, file: m.list}
		missing.damaged("it does not list %q", name)
		return missing
	}
	return span{r, m.chunks[p.chunk], p.start, p.end}
}

// opened returns the list and then the chunks, in order.
func (m *smoosh) opened() (all []*chunk) {
	if m.list != nil {
		all = append(all, m.list)
	}
	for _, number := range slices.Sorted(maps.Keys(m.chunks)) {
		all = append(all, m.chunks[number])
	}
	return all
}

// digest identifies the content, whether or not it came zipped.
func (m *smoosh) digest() ([]byte, error) {
	digest := sha256.New()
	for _, c := range m.opened() {
		if _, err := io.Copy(digest, io.NewSectionReader(c, 0, c.size)); err != nil {
			return nil, err
		}
	}
	return digest.Sum(nil), nil
}

func (m *smoosh) close() (err error) {
	for _, c := range m.opened() {
		err = errors.Join(err, c.close())
	}
	return err
}

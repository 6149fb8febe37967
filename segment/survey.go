package segment

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/ogham/ogham/column/codec"
	"github.com/ogham/ogham/internal/vfs"
)

// unknownName is the section of bytes that no footer describes.
const unknownName = "unknown"

// Survey is Layout for a file that may be damaged, cut short or too long. Its extents still cover
// the file exactly, and each that fails its checksums says so. A part that is missing has no length.
func Survey(fs vfs.FS, path string) (extents []Extent, err error) {
	mapping, err := fs.Map(path)
	if err != nil {
		return nil, err
	}
	defer mapping.Close()
	s := &Segment{path: path, data: mapping.Bytes()}
	err = s.catchFaults(func() error {
		header := s.checkHeader()
		if errors.Is(header, ErrNewerFormat) {
			return header
		}
		extents = s.survey()
		extents[0].Damage = reasonOf(header)
		return nil
	})
	return extents, err
}

func reasonOf(err error) string {
	if damage, ok := errors.AsType[*CorruptError](err); ok {
		return damage.Reason
	}
	return ""
}

func (s *Segment) survey() []Extent {
	size := int64(len(s.data))
	trailerAt, found := s.findFooter()
	if !found {
		header := min(size, headerBytes)
		return []Extent{
			{Length: header, Section: headerName},
			{Offset: header, Length: size - header, Section: unknownName, Damage: "no footer describes these bytes: the file was cut short or overwritten"},
		}
	}
	extents := s.layout(int64(trailerAt))
	n := len(extents)
	s.surveySections(extents[1 : n-3])
	s.surveyEnd(&extents[n-3], &extents[n-2], &extents[n-1])
	if end := int64(trailerAt + trailerBytes); end < size {
		extents = append(extents, Extent{Offset: end, Length: size - end, Section: unknownName, Damage: "these bytes follow the segment's end"})
	}
	return extents
}

// The search for a footer that the trailer does not point to is bounded, as each try may read far.
const (
	searchedBytes = 4 << 20
	searchTries   = 4096
)

// findFooter loads a footer whose sections fill the file up to it, and returns where it ends.
func (s *Segment) findFooter() (end int, found bool) {
	if at := s.trailerAt(); at >= headerBytes {
		if end, found = s.tryFooter(binary.LittleEndian.Uint64(s.data[at:])); found {
			return end, true
		}
	}
	tries := 0
	for at := (len(s.data) - 16) &^ 3; at >= max(headerBytes, len(s.data)-searchedBytes) && tries < searchTries; at -= 4 {
		// The checksums end at the footer, and are at most half as long as the sections.
		if checksumsAt := binary.LittleEndian.Uint64(s.data[at+8:]); checksumsAt <= uint64(at) && uint64(at)-checksumsAt <= checksumsAt/2 {
			if end, found = s.tryFooter(uint64(at)); found {
				return end, true
			}
			tries++
		}
	}
	return 0, false
}

func (s *Segment) tryFooter(at uint64) (end int, fits bool) {
	if at < headerBytes || at > uint64(len(s.data)) {
		return 0, false
	}
	c := coder{reading: true, data: s.data[at:]}
	s.footer, s.footerAt = footer{}, int(at)
	s.footer.code(&c)
	return len(s.data) - len(c.data), !c.failed && s.checkTiling() == nil
}

func (s *Segment) surveySections(extents []Extent) {
	checksums := s.data[s.footer.checksumsAt:s.footerAt]
	for i := range s.footer.columns {
		c := &Column{segment: s, columnEntry: &s.footer.columns[i]}
		checksums = c.mapSections(checksums)
		for _, section := range c.stored {
			extents[0].Damage, extents = badPages(section, extents[0].Offset), extents[1:]
		}
	}
}

func badPages(section *codec.Section, offset int64) string {
	pages, bad, first := codec.Pages(section.Len()), 0, 0
	for page := pages - 1; page >= 0; page-- {
		if section.CheckPage(page) != nil {
			bad, first = bad+1, page
		}
	}
	if bad == 0 {
		return ""
	}
	return fmt.Sprintf("wrong checksum in %d of %d pages, the first at offset %d", bad, pages, offset+int64(first)*codec.PageBytes)
}

// surveyEnd tells which of the last three parts is at fault: the digest covers the first two, and
// the trailer's checksum the footer.
func (s *Segment) surveyEnd(checksums, footer, trailer *Extent) {
	text, rest := s.data[footer.Offset:trailer.Offset], s.data[trailer.Offset:]
	rest = rest[:min(len(rest), trailerBytes)]
	want := appendTrailer(append([]byte{}, text...), footer.Offset)[len(text):]
	sealed := len(rest) >= 12 && string(rest[8:12]) == string(want[8:12])
	digested := identify(s.data[checksums.Offset:footer.Offset], text) == s.footer.identity
	switch {
	case !digested && sealed:
		checksums.Damage = "they do not match the footer's digest of them"
	case !digested:
		footer.Damage = "wrong checksum, so the names above may be wrong too"
	}
	switch trailer.Length = int64(len(rest)); {
	case len(rest) < trailerBytes:
		trailer.Damage = fmt.Sprintf("the file was cut short: %d of its %d bytes are left", len(rest), trailerBytes)
	case string(rest[:8]) != string(want[:8]) || string(rest[12:]) != endMarker || digested && !sealed:
		trailer.Damage = "it was overwritten"
	}
}

package segment

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/ogham/ogham/column/codec"
)

// Version is the format that Write writes, and the newest that Open reads.
const Version = 1

// The header keeps this shape in every version, so that a newer file can be told from a damaged one.
//
//	0            8             12
//	| "OGHAMSEG" | version u32 | crc u32 of the 12 bytes before it |
//
// The trailer ends the file.
//
//	0                   8                                            12
//	| footer offset u64 | crc u32 from the footer's start up to here | "OGHAMEND" |
const (
	magic        = "OGHAMSEG"
	endMarker    = "OGHAMEND"
	headerBytes  = 16
	trailerBytes = 20
)

// The parts of a file that belong to no column.
const (
	headerName    = "header"
	checksumsName = "checksums"
	footerName    = "footer"
	trailerName   = "trailer"
)

func appendHeader(dst []byte, version uint32) []byte {
	start := len(dst)
	dst = binary.LittleEndian.AppendUint32(append(dst, magic...), version)
	return binary.LittleEndian.AppendUint32(dst, codec.Checksum(0, dst[start:]))
}

func (s *Segment) checkHeader() error {
	if len(s.data) < headerBytes {
		return s.damage(headerName, len(s.data), "the file ends after %d bytes", len(s.data))
	}
	switch version := binary.LittleEndian.Uint32(s.data[8:]); {
	case string(s.data[:len(magic)]) != magic:
		return s.damage(headerName, 0, "not an Ogham segment: it does not start with %s", magic)
	case codec.Checksum(0, s.data[:12]) != binary.LittleEndian.Uint32(s.data[12:]):
		return s.damage(headerName, 0, "wrong checksum")
	case version == 0:
		return s.damage(headerName, 8, "there is no version 0")
	case version > Version:
		return fmt.Errorf("%s: %w: it has version %d, and this release reads up to %d", s.path, ErrNewerFormat, version, Version)
	}
	return nil
}

// appendTrailer appends to a footer's bytes the trailer that finds them at an offset.
func appendTrailer(footer []byte, footerAt int64) []byte {
	footer = binary.LittleEndian.AppendUint64(footer, uint64(footerAt))
	footer = binary.LittleEndian.AppendUint32(footer, codec.Checksum(0, footer))
	return append(footer, endMarker...)
}

func (s *Segment) trailerAt() int { return len(s.data) - trailerBytes }

func (s *Segment) checkEndMarker() error {
	if at := len(s.data) - len(endMarker); string(s.data[at:]) != endMarker {
		return s.damage(trailerName, at, "no end marker: the file was cut short or overwritten")
	}
	return nil
}

func (s *Segment) loadFooter() error {
	end := s.trailerAt()
	if end < headerBytes {
		return s.damage(trailerName, len(s.data), "the file ends after %d bytes", len(s.data))
	}
	if err := s.checkEndMarker(); err != nil {
		return err
	}
	start := binary.LittleEndian.Uint64(s.data[end:])
	if start < headerBytes || start > uint64(end) {
		return s.damage(trailerName, end, "the footer cannot start at offset %d", start)
	}
	s.footerAt = int(start)
	if codec.Checksum(0, s.data[start:end+8]) != binary.LittleEndian.Uint32(s.data[end+8:]) {
		return s.damage(footerName, s.footerAt, "wrong checksum")
	}
	c := coder{reading: true, data: s.data[start:end]}
	if s.footer.code(&c); c.failed || len(c.data) > 0 {
		return s.damage(footerName, end-len(c.data), "a field is out of range, or does not end where it should")
	}
	return s.checkTiling()
}

// checkTiling makes sure that the sections and their checksums fill the file exactly.
func (s *Segment) checkTiling() error {
	next, pages := uint64(headerBytes), 0
	for _, c := range s.footer.columns {
		for _, section := range c.sections {
			if section.offset != next || section.length%8 != 0 || section.length > uint64(s.footerAt)-next {
				return s.damage(footerName, s.footerAt, "column %q has %d bytes at offset %d, which do not follow on from offset %d",
					c.name, section.length, section.offset, next)
			}
			next, pages = next+section.length, pages+codec.Pages(int(section.length))
		}
	}
	if s.footer.checksumsAt != next || next+4*uint64(pages) != uint64(s.footerAt) {
		return s.damage(footerName, s.footerAt, "the checksums of %d pages do not fill offsets %d to %d", pages, s.footer.checksumsAt, s.footerAt)
	}
	return nil
}

// identify digests the page checksums and a footer's bytes, but for the digest that starts them.
func identify(checksums, footer []byte) uint64 {
	digest := sha256.New()
	digest.Write(checksums)
	digest.Write(footer[8:])
	return binary.LittleEndian.Uint64(digest.Sum(nil))
}

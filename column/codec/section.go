// Package codec holds the encodings that a segment file stores columns in. Each has an Append
// function that writes it, and a view that reads it in place from a [Section].
//
// Bytes are untrusted even when their checksums match: a view returns an error, or values within
// the limits that it was opened with. Opening a view reads nothing. Views are safe for concurrent
// use, and live as long as the section's bytes. All numbers are little-endian.
package codec

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/bits"
	"sync/atomic"
)

// PageBytes is how much of a section one checksum covers. Scattered rows cost a quarter as much to
// verify at this size as at 64 KiB.
const PageBytes = 4096

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Checksum returns the CRC-32C of some bytes followed by data, given that of the former.
func Checksum(before uint32, data []byte) uint32 { return crc32.Update(before, castagnoli, data) }

// Pages returns the number of checksums that a section of this size has.
func Pages(size int) int { return (size + PageBytes - 1) / PageBytes }

// AppendChecksums appends the checksum of each page of data.
func AppendChecksums(dst, data []byte) []byte {
	for from := 0; from < len(data); from += PageBytes {
		dst = binary.LittleEndian.AppendUint32(dst, Checksum(0, data[from:min(from+PageBytes, len(data))]))
	}
	return dst
}

// Blame makes the error for damage at an offset within a section.
type Blame func(offset int, reason string) error

// Section is a run of bytes whose pages are verified when they are first asked for.
type Section struct {
	data      []byte
	checksums []byte
	blame     Blame
	pending   atomic.Int64    // pages not yet verified
	verified  []atomic.Uint64 // a bit per page
}

// NewSection returns a view of data, which starts on an 8-byte boundary. checksums has four bytes
// for each of its pages.
func NewSection(data, checksums []byte, blame Blame) *Section {
	pages := Pages(len(data))
	s := &Section{data: data[:len(data):len(data)], checksums: checksums, blame: blame}
	s.verified = make([]atomic.Uint64, (pages+63)/64)
	s.pending.Store(int64(pages))
	return s
}

// Len returns the size in bytes.
func (s *Section) Len() int { return len(s.data) }

// Unchecked returns all the bytes. Only those that have passed Check may affect an answer.
func (s *Section) Unchecked() []byte { return s.data }

// Damage returns the error for a fault at an offset within the section.
func (s *Section) Damage(offset int, format string, args ...any) error {
	return s.blame(offset, fmt.Sprintf(format, args...))
}

// Holds returns an error unless the section has room for count items of the given size.
func (s *Section) Holds(count, size int) error {
	if count > len(s.data)/size {
		return s.Damage(0, "%d bytes cannot hold %d items of %d", len(s.data), count, size)
	}
	return nil
}

// Verified reports whether every page has passed its checksum.
func (s *Section) Verified() bool { return s.pending.Load() == 0 }

// Check verifies the pages that hold a range of bytes, which must lie in the section.
func (s *Section) Check(from, to int) error {
	if s.pending.Load() == 0 {
		return nil
	}
	return s.checkPages(from, to)
}

func (s *Section) checkPages(from, to int) error {
	if from >= to {
		return nil
	}
	for page, last := uint(from)/PageBytes, uint(to-1)/PageBytes; page <= last; {
		if passed := bits.TrailingZeros64(^(s.verified[page/64].Load() >> (page % 64))); passed > 0 {
			page += uint(passed)
		} else if err := s.CheckPage(int(page)); err != nil {
			return err
		}
	}
	return nil
}

// CheckPage verifies one page, even if it has passed before.
func (s *Section) CheckPage(page int) error {
	from := page * PageBytes
	data := s.data[from:min(from+PageBytes, len(s.data))]
	if got, want := Checksum(0, data), binary.LittleEndian.Uint32(s.checksums[4*page:]); got != want {
		return s.Damage(from, "%d bytes have checksum %08x, not %08x", len(data), got, want)
	}
	if bit := uint64(1) << (page % 64); s.verified[page/64].Or(bit)&bit == 0 {
		s.pending.Add(-1)
	}
	return nil
}

// Read returns a range of bytes, verified. The range itself is untrusted.
func (s *Section) Read(from, to int64) ([]byte, error) {
	if from < 0 || from > to || to > int64(len(s.data)) {
		return nil, s.Damage(0, "bytes %d to %d lie outside a section of %d", from, to, len(s.data))
	}
	return s.data[from:to:to], s.Check(int(from), int(to))
}

package theta

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/ogham/ogham/sketchcol/internal/hashes"
)

// A DataSketches image, little-endian, starts with a preamble of 1 to 3 words of 8 bytes:
//
//	0       1         2        3   4   5       6           8           12          16          24
//	| words | version | family | - | - | flags | seed hash | count u32 | float 1.0 | theta u64 | hashes
//
// With one word it is empty, or from version 3 on holds one hash. With two it is exact. Version 1
// always has three, and no seed hash. An updatable image has a table of 2^(byte 4) slots in place of
// the hashes. For version 4 see parseCompressed.
const (
	familyUpdatable = 2
	familyCompact   = 3

	flagBigEndian = 1
	flagReadOnly  = 2
	flagEmpty     = 4
	flagCompact   = 8
	flagOrdered   = 16
	flagSingle    = 32
)

// MarshalBinary returns the compact, ordered image of serial version 3, as Druid writes it.
func (s Sketch) MarshalBinary() ([]byte, error) {
	words, flags, seedHash := byte(3), byte(flagReadOnly|flagCompact|flagOrdered), uint16(hashes.SeedHash)
	switch {
	case s.IsEmpty():
		words, flags, seedHash = 1, flags|flagEmpty, 0
	case s.IsExact() && s.Retained() == 1:
		words, flags = 1, flags|flagSingle
	case s.IsExact():
		words = 2
	}
	image := binary.LittleEndian.AppendUint16([]byte{words, 3, familyCompact, 0, 0, flags}, seedHash)
	if words > 1 {
		image = binary.LittleEndian.AppendUint32(image, uint32(s.Retained()))
		image = binary.LittleEndian.AppendUint32(image, math.Float32bits(1))
	}
	if words > 2 {
		image = binary.LittleEndian.AppendUint64(image, s.set.Theta())
	}
	return s.set.AppendEntries(image), nil
}

// Decode reads a compact image of serial version 1 to 4, or an updatable one, built with the default
// seed. No bytes at all are an empty sketch, as in Druid's segments.
func Decode(data []byte) (Sketch, error) {
	set, err := scheme.Decode(data)
	return Sketch{set}, err
}

func parse(image hashes.Image) (hashes.Set, error) {
	if len(image) == 0 {
		return hashes.Set{}, nil
	}
	if err := checkPreamble(image); err != nil {
		return hashes.Set{}, err
	}
	read := parsePlain
	if image[1] == 4 {
		read = parseCompressed
	}
	theta, found, err := read(image)
	if err != nil {
		return hashes.Set{}, err
	}
	// Before version 3 the flag was not kept up, and emptiness followed from the count and theta.
	flaggedEmpty := image[1] >= 3 && image[5]&flagEmpty != 0
	switch {
	case flaggedEmpty && len(found) > 0:
		return hashes.Set{}, errors.New("it is marked as empty, but holds hashes")
	case flaggedEmpty || len(found) == 0 && theta == hashes.MaxTheta:
		return hashes.Set{}, nil
	case image[1] > 1:
		if err := image.CheckSeed(); err != nil {
			return hashes.Set{}, err
		}
	}
	return hashes.NewSet(theta, found, 0, nil)
}

func preambleWords(image hashes.Image) int { return int(image[0] & 63) }

func checkPreamble(image hashes.Image) error {
	if err := image.CheckFamily(familyCompact, familyUpdatable); err != nil {
		return err
	}
	words, version, updatable := preambleWords(image), image[1], image[2] == familyUpdatable
	switch {
	case version < 1 || version > 4 || updatable && version != 3:
		return fmt.Errorf("serial version %d is not supported", version)
	case words < 1 || words > 3 || words != 3 && (updatable || version == 1) || words == 3 && version == 4:
		return fmt.Errorf("its preamble cannot be %d words long", words)
	case image[5]&flagBigEndian != 0:
		return errors.New("it is big-endian")
	}
	return image.Need(8 * uint64(words))
}

func parsePlain(image hashes.Image) (theta uint64, found []uint64, err error) {
	words, count := preambleWords(image), uint64(0)
	switch {
	case words > 1:
		count = image.Uint32(8)
	case image[1] == 3 && image[5]&flagEmpty == 0:
		count = 1 // C++ and old Java leave flagSingle off
	}
	if theta = hashes.MaxTheta; words == 3 {
		theta = image.Uint64(16)
	}
	slots := count
	if image[2] == familyUpdatable {
		if slots, err = hashes.Slots(image[4]); err != nil {
			return 0, nil, err
		}
	}
	found, _, err = image.Entries(8*words, slots, count, 0)
	return theta, found, err
}

// parseCompressed reads serial version 4. A second word of preamble is theta. Then come the count, in
// (byte 4) bytes, and the gaps between ascending hashes, in (byte 3) bits each, high bit first.
func parseCompressed(image hashes.Image) (theta uint64, found []uint64, err error) {
	words, gapBits, countBytes := preambleWords(image), int(image[3]), int(image[4])
	if gapBits < 1 || gapBits > 63 || countBytes > 4 {
		return 0, nil, fmt.Errorf("it claims gaps of %d bits and a count of %d bytes", gapBits, countBytes)
	}
	if theta = hashes.MaxTheta; words == 2 {
		theta = image.Uint64(8)
	}
	start := 8*words + countBytes
	if err := image.Need(uint64(start)); err != nil {
		return 0, nil, err
	}
	var count uint64
	for i, b := range image[8*words : start] {
		count |= uint64(b) << (8 * i)
	}
	if err := image.Need(uint64(start) + (count*uint64(gapBits)+7)/8); err != nil {
		return 0, nil, err
	}
	found = make([]uint64, count)
	hash := uint64(0)
	for i := range found {
		// Both terms are below 2^63, so the sum cannot wrap.
		if hash += bitsAt(image[start:], uint64(i)*uint64(gapBits), gapBits); hash >= hashes.MaxTheta {
			return 0, nil, errors.New("its hashes run past the largest")
		}
		found[i] = hash
	}
	return theta, found, nil
}

// bitsAt returns the n bits from a bit's position on, high bit first.
func bitsAt(data []byte, position uint64, n int) uint64 {
	var window [9]byte
	copy(window[:], data[position/8:])
	skip := position % 8
	return (binary.BigEndian.Uint64(window[:])<<skip | uint64(window[8])>>(8-skip)) >> (64 - n)
}

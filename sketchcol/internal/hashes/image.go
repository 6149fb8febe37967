package hashes

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// SeedHash is what a serialised sketch records of the default seed.
const SeedHash = 0x93CC

// familyNames names the numbers that DataSketches puts in byte 2 of an image.
var familyNames = map[byte]string{
	1: "a Theta Alpha sketch", 2: "an updatable Theta sketch", 3: "a Theta sketch", 4: "the state of a Theta union",
	5: "the state of a Theta intersection", 7: "an HLL sketch", 8: "a quantiles sketch", 9: "a tuple sketch",
	15: "a KLL sketch", 16: "a CPC sketch",
}

// Image is a serialised sketch that is not yet trusted.
type Image []byte

// Need checks that the image has at least n bytes.
func (m Image) Need(n uint64) error {
	if uint64(len(m)) < n {
		return fmt.Errorf("it is cut short: it has %d bytes, and needs %d", len(m), n)
	}
	return nil
}

// CheckFamily checks that the first 8 bytes are there, and name one of these families.
func (m Image) CheckFamily(families ...byte) error {
	if err := m.Need(8); err != nil {
		return err
	}
	if slices.Contains(families, m[2]) {
		return nil
	}
	if name, known := familyNames[m[2]]; known {
		return fmt.Errorf("it is of the wrong family: %s", name)
	}
	return fmt.Errorf("it is of an unknown family, number %d", m[2])
}

// CheckSeed checks that the image's ids were hashed as ours are.
func (m Image) CheckSeed() error {
	if seedHash := binary.LittleEndian.Uint16(m[6:]); seedHash != SeedHash {
		return fmt.Errorf("it was built with another seed than the default, 9001: its seed hash is %#04x, not %#04x", seedHash, SeedHash)
	}
	return nil
}

// Uint32 returns the number at an offset that Need has covered.
func (m Image) Uint32(offset int) uint64 { return uint64(binary.LittleEndian.Uint32(m[offset:])) }

// Uint64 returns the number at an offset that Need has covered.
func (m Image) Uint64(offset int) uint64 { return binary.LittleEndian.Uint64(m[offset:]) }

// Entries reads count hashes from slots at an offset, and width values for each from the slots that
// follow those. A slot whose hash is zero is free.
func (m Image) Entries(offset int, slots, count uint64, width int) (hashes []uint64, values []float64, err error) {
	if err := m.Need(uint64(offset) + 8*slots*uint64(1+width)); err != nil {
		return nil, nil, err
	}
	room := int(min(slots, count))
	hashes, values = make([]uint64, 0, room), make([]float64, 0, room*width)
	for slot := range int(slots) {
		hash := m.Uint64(offset + 8*slot)
		if hash == 0 {
			continue
		}
		hashes = append(hashes, hash)
		for i := range width {
			values = append(values, math.Float64frombits(m.Uint64(offset+8*(int(slots)+slot*width+i))))
		}
	}
	if uint64(len(hashes)) != count {
		return nil, nil, fmt.Errorf("it claims %d hashes, but holds %d", count, len(hashes))
	}
	return hashes, values, nil
}

// Slots returns the size of a hash table from its logarithm.
func Slots(lg byte) (uint64, error) {
	if lg > 30 {
		return 0, fmt.Errorf("it claims a table of 2^%d slots", lg)
	}
	return 1 << lg, nil
}

// AppendEntries appends the hashes and then their values, as a compact image holds them.
func (s *Set) AppendEntries(image []byte) []byte {
	image = slices.Grow(image, 8*(len(s.Hashes)+len(s.Values)))
	for _, hash := range s.Hashes {
		image = binary.LittleEndian.AppendUint64(image, hash)
	}
	for _, value := range s.Values {
		image = binary.LittleEndian.AppendUint64(image, math.Float64bits(value))
	}
	return image
}

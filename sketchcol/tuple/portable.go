package tuple

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/ogham/ogham/sketchcol/internal/hashes"
)

// A compact DataSketches image, little-endian, which ends at byte 16 when it has no entries:
//
//	0   1         2        3      4       5       6           8           16          20  24
//	| 1 | version | family | kind | flags | width | seed hash | theta u64 | count u32 | - | keys | values
//
// A quick-select image has its count at byte 24. From byte 32 it has a table of 2^(byte 17) keys, and
// then the values for each of those slots.
const (
	serialVersion = 1
	familyTuple   = 9

	kindQuickSelect = 2
	kindCompact     = 3

	flagBigEndian  = 1
	flagEmpty      = 4
	flagHasEntries = 8
)

// MarshalBinary returns the compact image, as Druid writes it but with the keys in order.
func (s Sketch) MarshalBinary() ([]byte, error) {
	var flags byte
	switch {
	case s.IsEmpty():
		flags = flagEmpty
	case s.Retained() > 0:
		flags = flagHasEntries
	}
	image := []byte{1, serialVersion, familyTuple, kindCompact, flags, byte(s.Width())}
	image = binary.LittleEndian.AppendUint16(image, hashes.SeedHash)
	image = binary.LittleEndian.AppendUint64(image, s.set.Theta())
	if s.Retained() == 0 {
		return image, nil
	}
	return s.set.AppendEntries(binary.LittleEndian.AppendUint64(image, uint64(s.Retained()))), nil
}

// Decode reads a compact or quick-select array-of-doubles image, built with the default seed.
func Decode(data []byte) (Sketch, error) {
	set, err := scheme.Decode(data)
	return Sketch{set}, err
}

func parse(image hashes.Image) (hashes.Set, error) {
	if err := checkPreamble(image); err != nil {
		return hashes.Set{}, err
	}
	keys, values, err := parseEntries(image)
	width := int(image[5])
	switch {
	case err != nil:
		return hashes.Set{}, err
	case image[4]&flagEmpty == 0:
		return hashes.NewSet(image.Uint64(8), keys, width, values)
	case len(keys) > 0:
		return hashes.Set{}, errors.New("it is marked as empty, but holds keys")
	}
	return hashes.Set{Width: width}, nil
}

func checkPreamble(image hashes.Image) error {
	if err := image.CheckFamily(familyTuple); err != nil {
		return err
	}
	switch kind, width := image[3], image[5]; {
	case kind < kindQuickSelect:
		return errors.New("it is a generic tuple sketch, not one of arrays of doubles")
	case kind > kindCompact:
		return fmt.Errorf("it is of kind %d, such as the state of a union, and not a sketch of arrays of doubles", kind)
	case image[1] != serialVersion:
		return fmt.Errorf("serial version %d is not supported", image[1])
	case image[0] != 1:
		return fmt.Errorf("its preamble cannot be %d words long", image[0])
	case image[4]&flagBigEndian != 0:
		return errors.New("it is big-endian")
	case width < 1 || width > hashes.MaxWidth:
		return fmt.Errorf("its width is %d, but must be from 1 to %d", width, hashes.MaxWidth)
	}
	if err := image.CheckSeed(); err != nil {
		return err
	}
	return image.Need(16)
}

func parseEntries(image hashes.Image) (keys []uint64, values []float64, err error) {
	width := int(image[5])
	if image[3] == kindQuickSelect {
		// One that lived off Java's heap never sets flagHasEntries.
		if err := image.Need(32); err != nil {
			return nil, nil, err
		}
		slots, err := hashes.Slots(image[17])
		if err != nil {
			return nil, nil, err
		}
		return image.Entries(32, slots, image.Uint32(24), width)
	}
	if image[4]&flagHasEntries == 0 {
		return nil, nil, nil
	}
	if err := image.Need(24); err != nil {
		return nil, nil, err
	}
	return image.Entries(24, image.Uint32(16), image.Uint32(16), width)
}

package quantiles

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// DataSketches' image, little-endian. An empty sketch may end at byte 8.
//
//	0       1         2        3       4       6        8       16        24        32
//	| words | version | family | flags | k u16 | unused | n u64 | min f64 | max f64 | items f64 ...
//
// The compact form holds the runs end to end. The updatable form gives the first run 2k slots once
// there are levels, and keeps k slots for each absent level below the top one.
const (
	serialVersion = 3
	familyID      = 8

	emptyBytes    = 8
	preambleBytes = 32

	flagBigEndian = 1
	flagReadOnly  = 2
	flagEmpty     = 4
	flagCompact   = 8
	flagOrdered   = 16
)

// Decode reads a sketch that DataSketches or Druid wrote, compact or updatable. No bytes at all are
// an empty sketch, as in Druid's segments. The result does not point into data.
func Decode(data []byte) (Sketch, error) {
	s, err := decode(data)
	if err != nil {
		return Sketch{}, fmt.Errorf("not a usable quantiles sketch: %w", err)
	}
	return s, nil
}

func decode(data []byte) (Sketch, error) {
	if len(data) == 0 {
		return Sketch{k: DefaultK}, nil
	}
	if err := checkPreamble(data); err != nil {
		return Sketch{}, err
	}
	s, flags := Sketch{k: int(binary.LittleEndian.Uint16(data[4:]))}, data[3]
	if err := checkK(int64(s.k)); err != nil || flags&flagEmpty != 0 {
		return s, err
	}
	s.n = binary.LittleEndian.Uint64(data[8:])
	if s.n > maxCount {
		return s, fmt.Errorf("it claims %d values, and the limit is 2^53", s.n)
	}
	if s.n == 0 {
		return s, nil
	}
	s.min, s.max = doubleAt(data, 16), doubleAt(data, 24)
	if err := s.readItems(data, flags&(flagCompact|flagReadOnly) != 0); err != nil {
		return s, err
	}
	return s, s.checkItems()
}

func checkPreamble(data []byte) error {
	if len(data) < emptyBytes {
		return cutShort(len(data), emptyBytes)
	}
	words, version, family, flags := data[0], data[1], data[2], data[3]
	switch empty := flags&flagEmpty != 0; {
	case family != familyID:
		return fmt.Errorf("its family is %d, not %d", family, familyID)
	case version != serialVersion:
		return fmt.Errorf("it has serial version %d, and only version %d can be read", version, serialVersion)
	case flags&flagBigEndian != 0:
		return errors.New("it is big-endian")
	case words != 2 && (words != 1 || !empty):
		return fmt.Errorf("its preamble has %d words", words)
	case !empty && len(data) < preambleBytes:
		return cutShort(len(data), preambleBytes)
	}
	return nil
}

func cutShort(have, need int) error {
	return fmt.Errorf("it is cut short at %d bytes of %d", have, need)
}

func (s *Sketch) readItems(data []byte, compact bool) error {
	slots := retained(s.k, s.n)
	if !compact && !s.IsExact() {
		slots = s.k * (2 + bits.Len64(s.n/uint64(2*s.k)))
	}
	if need := preambleBytes + 8*slots; len(data) < need {
		return cutShort(len(data), need)
	}
	s.items = make([]float64, retained(s.k, s.n))
	slot := 0
	for level, run := range s.runs() {
		if !compact && level > 0 {
			slot = s.k * (level + 1)
		}
		for i := range run {
			run[i] = doubleAt(data, preambleBytes+8*(slot+i))
		}
		slot += len(run)
		if level == 0 {
			slices.Sort(run)
		}
	}
	return nil
}

func doubleAt(data []byte, at int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(data[at:]))
}

// MarshalBinary returns the compact, ordered image, as Druid writes it.
func (s Sketch) MarshalBinary() ([]byte, error) {
	const flags = flagReadOnly | flagCompact | flagOrdered
	k := s.K()
	if s.n == 0 {
		return []byte{1, serialVersion, familyID, flags | flagEmpty, byte(k), byte(k >> 8), 0, 0}, nil
	}
	data := make([]byte, 0, preambleBytes+8*len(s.items))
	data = append(data, 2, serialVersion, familyID, flags, byte(k), byte(k>>8), 0, 0)
	data = binary.LittleEndian.AppendUint64(data, s.n)
	for _, run := range [][]float64{{s.min, s.max}, s.items} {
		for _, x := range run {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(x))
		}
	}
	return data, nil
}

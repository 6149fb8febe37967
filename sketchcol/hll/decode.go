package hll

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ogham/ogham/sketchcol/internal/registers"
)

// Decode reads a DataSketches HLL image of any mode and format, compact or updatable. No bytes at
// all are an empty sketch, as in Druid's segments. The result shares no memory with data.
func Decode(data []byte) (Sketch, error) {
	if len(data) == 0 {
		return Sketch{}, nil
	}
	if err := checkFamily(data); err != nil {
		return Sketch{}, err
	}
	s, err := decodeImage(data)
	if err != nil {
		return Sketch{}, fmt.Errorf("HLL sketch %w", err)
	}
	return s, nil
}

func checkFamily(data []byte) error {
	if len(data) <= atFamily || data[atFamily] == familyID {
		return nil
	}
	if other := registers.DataSketchesFamily(data); other != "" {
		return fmt.Errorf("these bytes are a %s sketch, not an HLL sketch", other)
	}
	return fmt.Errorf("these bytes are not an HLL sketch: their family is %d, not %d", data[atFamily], familyID)
}

func decodeImage(data []byte) (s Sketch, err error) {
	if err := need(data, listMode.headerBytes()); err != nil {
		return s, err
	}
	m, format, lgK := mode(data[atMode]&3), int(data[atMode]>>2&3), int(data[atLgK])
	switch {
	case data[atVersion] != serialVersion:
		return s, fmt.Errorf("has serial version %d, and only %d is known", data[atVersion], serialVersion)
	case lgK < registers.MinLgK || lgK > registers.MaxLgK:
		return s, fmt.Errorf("has lgK %d, outside %d to %d", lgK, registers.MinLgK, registers.MaxLgK)
	case m > registerMode || format >= len(formats):
		return s, fmt.Errorf("has the unknown mode byte %#02x", data[atMode])
	case 4*int(data[atWords]&63) != m.headerBytes():
		return s, fmt.Errorf("has a header of %d words in mode %s", data[atWords], m)
	}
	if err := need(data, m.headerBytes()); err != nil {
		return s, err
	}
	s = Sketch{lgK: lgK, format: formats[format]}
	if m == registerMode {
		s.row, err = decodeRegisters(data, lgK, s.format)
	} else {
		s.row, err = decodeCoupons(data, lgK, m)
	}
	return s, err
}

func need(data []byte, length int) error {
	if len(data) < length {
		return fmt.Errorf("is cut short: it has %d bytes of %d", len(data), length)
	}
	return nil
}

func decodeCoupons(data []byte, lgK int, m mode) (registers.Row, error) {
	count, leastTable := uint32(data[atListCount]), lgListTable
	if m == setMode {
		count, leastTable = binary.LittleEndian.Uint32(data[atSetCount:]), lgLeastSetTable
	}
	coupons, err := readTable(data, m.headerBytes(), count, leastTable)
	if err != nil {
		return registers.Row{}, err
	}
	slices.Sort(coupons)
	if len(slices.Compact(coupons)) != len(coupons) {
		return registers.Row{}, errors.New("repeats a coupon")
	}
	return registers.FromCoupons(coupons, lgK), nil
}

// readTable returns the count coupons that lie from an offset on, alone or in their hash table.
func readTable(data []byte, from int, count uint32, lgLeast int) ([]uint32, error) {
	lgSlots := int(data[atLgTable])
	if count > 1<<registers.MaxLgK || lgSlots > registers.AddressBits {
		return nil, fmt.Errorf("claims %d coupons in a table of 2^%d", count, lgSlots)
	}
	slots := int(count)
	// An empty list may end at its header, whatever its flags say.
	if data[atFlags]&flagCompact == 0 && (count > 0 || len(data) > from) {
		if lgSlots < lgLeast { // early versions of DataSketches left it out
			lgSlots = lgTableFor(int(count), lgLeast)
		}
		slots = 1 << lgSlots
	}
	if err := need(data, from+4*slots); err != nil {
		return nil, err
	}
	coupons := make([]uint32, 0, min(slots, int(count)))
	for slot := range slots {
		coupon := binary.LittleEndian.Uint32(data[from+4*slot:])
		if value, _ := registers.Split(coupon); value != 0 {
			coupons = append(coupons, coupon)
		} else if coupon != 0 {
			return nil, errors.New("has a coupon with the value 0")
		}
	}
	if len(coupons) != int(count) {
		return nil, fmt.Errorf("claims %d coupons, but holds %d", count, len(coupons))
	}
	return coupons, nil
}

// decodeRegisters ignores the sums in the header, which a union may have left stale.
func decodeRegisters(data []byte, lgK int, format Format) (row registers.Row, err error) {
	start := registerMode.headerBytes()
	if err := need(data, start+format.registerBytes(lgK)); err != nil {
		return row, err
	}
	if data[atFlags]&flagOutOfOrder == 0 {
		row.HIP = math.Float64frombits(binary.LittleEndian.Uint64(data[atHIP:]))
		if !(row.HIP >= 0 && row.HIP <= math.MaxFloat64) {
			return row, fmt.Errorf("has the estimate %v", row.HIP)
		}
	}
	row.Registers = make([]byte, 1<<lgK)
	switch format {
	case HLL4:
		err = unpackNibbles(row.Registers, data)
	case HLL6:
		for slot := range row.Registers {
			row.Registers[slot] = byte(binary.LittleEndian.Uint16(data[start+6*slot/8:])>>(6*slot%8)) & registers.MaxValue
		}
	default:
		copy(row.Registers, data[start:])
	}
	if highest := slices.Max(row.Registers); err == nil && highest > registers.MaxValue {
		err = fmt.Errorf("has a register of %d", highest)
	}
	return row, err
}

func unpackNibbles(values, data []byte) error {
	start, base := registerMode.headerBytes(), data[atBase]
	if base > registers.MaxValue {
		return fmt.Errorf("has registers from %d up", base)
	}
	const pending = 255
	marked := uint32(0)
	for slot := range values {
		nibble := data[start+slot/2] >> (slot % 2 * 4) & 15
		values[slot] = base + nibble
		if nibble == exception {
			values[slot] = pending
			marked++
		}
	}
	count := binary.LittleEndian.Uint32(data[atExceptionCount:])
	if count != marked {
		return fmt.Errorf("claims %d exceptions, but its registers call for %d", count, marked)
	}
	if count == 0 {
		return nil
	}
	exceptions, err := readTable(data, start+len(values)/2, count, lgLeastExceptionTable(int(data[atLgK])))
	for _, coupon := range exceptions {
		value, address := registers.Split(coupon)
		register := &values[int(address)%len(values)]
		if *register != pending {
			return errors.New("has an exception that no register calls for")
		}
		*register = value
	}
	return err
}

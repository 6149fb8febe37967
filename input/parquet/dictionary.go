package parquet

import (
	"github.com/parquet-go/parquet-go/format"
)

// dictionary is a column's dictionary page. Its bytes are Stable if they are text that vectors can share.
type dictionary struct {
	values
	size, held int
}

func readDictionary(t valueType, size int, data []byte, a *allowance) (*dictionary, error) {
	if size < 0 || size/8 > len(data) {
		return nil, errShortPage
	}
	d := &dictionary{size: size}
	d.charge = func(bytes int) error {
		d.held += bytes
		return a.hold(bytes)
	}
	if !t.isBytes() {
		if err := d.charge(8 * min(size, maxHeldBytes/4)); err != nil {
			return nil, err
		}
	}
	next, err := newDecoder(t, format.Plain, data)
	if err == nil {
		err = next.read(&d.values, size)
	}
	d.bytes.Stable = t.isAllText(&d.bytes)
	return d, err
}

func (d *dictionary) copyTo(v *values, codes []uint32) error {
	if len(d.words) > 0 {
		for _, code := range codes {
			v.words = append(v.words, d.words[code])
		}
		return nil
	}
	for _, code := range codes {
		value := d.bytes.At(int(code))
		if err := v.charge(len(value)); err != nil {
			return err
		}
		v.bytes.Append(value)
	}
	return nil
}

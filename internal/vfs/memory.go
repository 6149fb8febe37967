package vfs

// InMemory returns a filesystem in which every path maps a copy of data. Only Map may be called.
func InMemory(data []byte) FS { return inMemory{data: data} }

type inMemory struct {
	FS
	data []byte
}

func (m inMemory) Map(string) (Mapping, error) {
	// The allocator aligns a size that is a multiple of 8.
	return copied(append(make([]byte, 0, len(m.data)&^7+16), m.data...)), nil
}

type copied []byte

func (c copied) Bytes() []byte { return c }
func (copied) Close() error    { return nil }

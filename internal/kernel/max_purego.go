//go:build purego || !amd64

package kernel

func maxBytes(dst, src []byte) { maxBytesGeneric(dst, src) }

func leastByte(values []byte) byte { return leastByteGeneric(values) }

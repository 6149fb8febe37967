//go:build purego || !amd64

package kernel

func keepAtMost(words []uint64, gates []byte, limit byte) { keepAtMostGeneric(words, gates, limit) }

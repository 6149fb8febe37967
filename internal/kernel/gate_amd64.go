//go:build !purego

package kernel

//go:noescape
func keepAtMostAVX2(words []uint64, gates []byte, limit byte)

func keepAtMost(words []uint64, gates []byte, limit byte) {
	if useAVX2 {
		keepAtMostAVX2(words, gates, limit)
	} else {
		keepAtMostGeneric(words, gates, limit)
	}
}

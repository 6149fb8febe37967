package kernel

// KeepBelow copies to dst, in order, the hashes that are below bound or have their top bit set, until
// dst is full. It returns how many it kept and how many it read, and marked is true if it kept one
// with that bit. The rest of dst is spoilt. bound is below 1<<63.
//
// While it reads a hash it asks the processor to fetch the one that lies ahead places on.
func KeepBelow(dst, hashes []uint64, bound uint64, ahead int) (kept, read int, marked bool) {
	if useAVX2 {
		kept, read, marked = keepBelowAVX2(dst, hashes, bound, ahead, &tableLanes)
	}
	var seen uint64
	for ; read < len(hashes) && kept < len(dst); read++ {
		hash := hashes[read]
		dst[kept], seen = hash, seen|hash
		kept += int(((hash - bound) | hash) >> 63)
	}
	return kept, read, marked || seen>>63 != 0
}

package kernel

// Scatter copies each hash to its group's cursor in dst, and advances that cursor.
func Scatter(dst []uint64, cursors []uint32, hashes []uint64, groups []uint32) {
	groups = groups[:len(hashes)]
	if useAVX2 {
		done := scatterAMD64(dst, cursors, hashes, groups)
		hashes, groups = hashes[done:], groups[done:]
	}
	for i, group := range groups {
		cursor := &cursors[group]
		dst[*cursor] = hashes[i]
		*cursor++
	}
}

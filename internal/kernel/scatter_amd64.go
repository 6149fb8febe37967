//go:build !purego

package kernel

// It leaves the last few hashes, and stops at a group or a cursor that is out of range.
//
//go:noescape
func scatterAMD64(dst []uint64, cursors []uint32, hashes []uint64, groups []uint32) (done int)

//go:build !purego

package kernel

//go:noescape
func tableOfferAMD64(t *Table, hashes []uint64) (waiting int)

//go:noescape
func tableRetryAMD64(t *Table, n int) (waiting int)

// It takes slots eight at a time, for as long as dst has room for eight.
//
//go:noescape
func tableDrainAVX2(dst, slots []uint64, lanes *[16][8]uint32) (drained, n int)

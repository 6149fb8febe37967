//go:build purego || !amd64

package kernel

func tableOfferAMD64(*Table, []uint64) int { return 0 }

func tableRetryAMD64(*Table, int) int { return 0 }

func tableDrainAVX2(_, _ []uint64, _ *[16][8]uint32) (drained, n int) { return 0, 0 }

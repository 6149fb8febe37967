//go:build purego || !amd64

package kernel

func hasAVX2() bool { return false }

//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// VBMI2 marks the processors, from Ice Lake and Zen 4, that run 512-bit code without slowing down.
var useAVX512 = hasAVX2() && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2

//go:noescape
func positionsAVX512(dst []uint32, words []uint64, base uint32) (n, used int)

//go:noescape
func passGatesAVX512(rows, kept, groups []uint32, gates []byte, limits *[128]byte, first uint32) int

//go:noescape
func gatherSmallAVX512(dst []uint32, table *[64]uint32, index []uint32) uint32

// gatherRunsAVX512 stops at the first sixteen indexes that hold one out of range.
//
//go:noescape
func gatherRunsAVX512(dst, table, index []uint32) (done int, seen uint32)

//go:noescape
func positionsAVX2(dst []uint32, words []uint64, base uint32, lanes *[256][8]byte) (n, used int)

// runEndsAVX2 takes a multiple of 64 ids and one more, and leaves out the last run.
//
//go:noescape
func runEndsAVX2(dst, ids []uint32, lanes *[256][8]byte) int

// passGatesAVX2 takes groups in eights, and stops at an eight that holds one out of range.
//
//go:noescape
func passGatesAVX2(rows, kept, groups []uint32, gates, limits []byte, first uint32, lanes *[256][8]byte) (done, n int)

// appendDigitsAVX2 fills a multiple of eight places.
//
//go:noescape
func appendDigitsAVX2(dst, numbers, digits []uint32, base uint32)

//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// BMI1 and BMI2 came with AVX2, and only an emulator has one without the others.
func hasAVX2() bool { return cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 }

//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

var (
	avx2   = routines{4, fillAVX2, sampleAVX2, addScaledAVX2, walkAVX2}
	avx512 = routines{8, fillAVX512, sampleAVX512, addScaledAVX512, walkAVX512}
)

// routinesFor returns nil unless the CPU and the operating system support the kernel.
func routinesFor(name string) *routines {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI1 || !cpu.X86.HasBMI2 || !cpu.X86.HasPOPCNT:
		return nil
	case name == AVX2:
		return &avx2
	case name == AVX512 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		return &avx512
	}
	return nil
}

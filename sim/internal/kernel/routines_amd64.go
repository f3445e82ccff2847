//go:build !purego

package kernel

import (
	"golang.org/x/sys/cpu"

	"github.com/margincheck/margincheck/internal/num/array"
)

var (
	avx2   = routines{4, fillAVX2, sampleAVX2, addScaledAVX2, cubesAVX2, &avx2Stepper}
	avx512 = routines{8, fillAVX512, sampleAVX512, addScaledAVX512, cubesAVX2, &avx2Stepper}
)

var avx2Stepper = Stepper{
	Array: array.Routines{
		array.Add: addAVX2, array.Sub: subAVX2, array.Mul: mulAVX2, array.Div: divAVX2,
		array.Min: minAVX2, array.Max: maxAVX2, array.Less: lessAVX2, array.Choose: chooseAVX2,
		array.Neg: negAVX2, array.Abs: absAVX2, array.Sqrt: sqrtAVX2, array.Exp: expAVX2, array.Spread: spreadAVX2,
	},
	Present: func(l *Lanes, i, n int) { presentAVX2(&l.Overlap[0], i, n) },
	Learn: func(l *Lanes, asked, gain *array.Vector, rate, keep float64, n int) (used uint64, ok bool) {
		used, failed := learnAVX2(&l.Overlap[0], asked, gain, rate, keep, n)
		return inUse(used, n), inUse(failed, n) == 0
	},
	Count: func(l *Lanes, asked, gain *array.Vector, rate float64, n int) (used uint64, ok bool) {
		used, failed := countAVX2(&l.Overlap[0], asked, gain, rate, n)
		return inUse(used, n), inUse(failed, n) == 0
	},
	Toss: func(l *Lanes, asked, prob *array.Vector, n int) { tossAVX2(&l.Coins[0][0], asked, prob, n) },
}

// inUse keeps the bits of the first n lanes.
func inUse(lanes uint64, n int) uint64 { return lanes & (1<<n - 1) }

// routinesFor returns nil unless the CPU and the operating system support the kernel.
func routinesFor(name string) *routines {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI2:
		return nil
	case name == AVX2:
		return &avx2
	case name == AVX512 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		return &avx512
	}
	return nil
}

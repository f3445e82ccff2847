package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// isa is an instruction set, with the size of its vectors.
type isa struct {
	name  string
	bytes int
}

var avx2, avx512 = isa{"AVX2", 32}, isa{"AVX512", 64}

func (s isa) vector() reg.VecVirtual {
	if s == avx512 {
		return build.ZMM()
	}
	return build.YMM()
}

func (s isa) zero() reg.VecVirtual {
	v := s.vector()
	build.VMOVUPD(constant(0), v)
	return v
}

// ways is the number of vectors worked on in lockstep, which hides the latency
// of a polynomial. Four is the most that fits the 16 registers of AVX2.
const ways = 4

// group is one operand for each of the ways.
type group [ways]operand.Op

func (s isa) group() (g group) {
	for i := range g {
		g[i] = s.vector()
	}
	return g
}

// array returns consecutive vectors in memory.
func (s isa) array(start operand.Mem) (g group) {
	for i := range g {
		g[i] = start.Offset(i * s.bytes)
	}
	return g
}

func same(op operand.Op) (g group) {
	for i := range g {
		g[i] = op
	}
	return g
}

// instruction takes its operands in the Go assembler's order, destination last.
type instruction func(...operand.Op)

// each emits the instruction once for each of the ways.
func (emit instruction) each(operands ...group) {
	for i := range ways {
		var ops []operand.Op
		for _, g := range operands {
			ops = append(ops, g[i])
		}
		emit(ops...)
	}
}

// precision is a floating-point format, with its instructions.
type precision struct {
	size, mantissa int // in bytes, and in bits
	// The polynomials have enough terms to be as accurate as the format.
	logTerms, sineTerms, cosineTerms int

	add, sub, mul, div, sqrt instruction
	horner                   instruction // c, b, a: a ← ab + c
	accumulate               instruction // c, b, a: a ← a + bc
	addInt, shiftRight       instruction
}

var single = precision{
	size: 4, mantissa: 23, logTerms: 4, sineTerms: 5, cosineTerms: 6,
	add: build.VADDPS, sub: build.VSUBPS, mul: build.VMULPS, div: build.VDIVPS, sqrt: build.VSQRTPS,
	horner: build.VFMADD213PS, accumulate: build.VFMADD231PS, addInt: build.VPADDD, shiftRight: build.VPSRLD,
}

var double = precision{
	size: 8, mantissa: 52, logTerms: 8, sineTerms: 8, cosineTerms: 9,
	add: build.VADDPD, sub: build.VSUBPD, mul: build.VMULPD, div: build.VDIVPD, sqrt: build.VSQRTPD,
	horner: build.VFMADD213PD, accumulate: build.VFMADD231PD, addInt: build.VPADDQ, shiftRight: build.VPSRLQ,
}

// These treat both precisions alike.
var move, and, or, xor instruction = build.VMOVUPS, build.VANDPS, build.VORPS, build.VXORPS

func (p precision) bits(x float64) uint64 {
	if p.size == 4 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// pattern returns a constant with these bits in every lane.
func (p precision) pattern(bits uint64) group {
	if p.size == 4 {
		bits = bits<<32 | bits&math.MaxUint32
	}
	return same(constant(bits))
}

func (p precision) number(x float64) group { return p.pattern(p.bits(x)) }

var constants = map[uint64]operand.Mem{}

// constant returns 64 bytes of memory that repeat one word.
func constant(word uint64) operand.Mem {
	if _, ok := constants[word]; !ok {
		constants[word] = build.GLOBL(fmt.Sprintf("x%016x", word), build.RODATA|build.NOPTR)
		for i := range 8 {
			build.DATA(8*i, operand.U64(word))
		}
	}
	return constants[word]
}

// unit emits arithmetic of one precision for one instruction set.
type unit struct {
	isa
	precision
}

// apply emits an instruction into fresh registers, and returns them.
func (u unit) apply(emit instruction, operands ...group) group {
	result := u.group()
	emit.each(append(operands, result)...)
	return result
}

// polynomial returns Σ cᵢzⁱ.
func (u unit) polynomial(c []float64, z group) group {
	sum := u.apply(move, u.number(c[len(c)-1]))
	for i := len(c) - 2; i >= 0; i-- {
		u.horner.each(u.number(c[i]), z, sum)
	}
	return sum
}

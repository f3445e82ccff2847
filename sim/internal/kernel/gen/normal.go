package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// block returns the number of variates that normals writes.
func (u unit) block() int { return 2 * ways * u.bytes / u.size }

// normals writes a block of normal variates by the method of Box and Muller:
// r sin πt in its first half and ±r cos πt in its second, with r = √(−2 ln v),
// v uniform on (0, 1) and t uniform on (−½, ½). It returns where they are best read from.
func (u unit) normals(state, dst operand.Mem) []operand.Op {
	first, second := u.array(dst), u.array(dst.Offset(ways*u.bytes))
	// Reading back a store is slow, but AVX2 has too few registers to avoid it.
	radius, angleBits := first, second
	if u.isa == avx512 {
		radius, angleBits = u.group(), u.group()
	}
	build.Comment("Random bits")
	radiusBits := u.group()
	u.xoshiro(state, append(radiusBits[:], angleBits[:]...))

	build.Comment("Radius")
	v, log2Scale := u.uniform(radiusBits)
	move.each(u.radius(v, log2Scale, first), radius)

	build.Comment("Angle")
	t := u.centred(angleBits)
	z := u.apply(u.mul, t, t)
	sine := u.apply(u.mul, t, u.polynomial(sineSeries(u.sineTerms), z))
	cosine := u.polynomial(cosineSeries(u.cosineTerms), z)
	cosine = u.apply(u.mul, radius, u.apply(xor, u.sign(angleBits), cosine))
	sine = u.apply(u.mul, radius, sine)
	move.each(sine, first)
	move.each(cosine, second)
	if u.isa == avx512 {
		return append(sine[:], cosine[:]...)
	}
	return append(first[:], second[:]...)
}

// xoshiro steps one xoshiro256++ generator in each 64-bit lane, once for each
// output. Word k of the state is the vector at byte 64k.
func (s isa) xoshiro(state operand.Mem, outputs []operand.Op) {
	var words [4]operand.Op
	for k := range words {
		words[k] = s.vector()
		move(state.Offset(64*k), words[k])
	}
	for _, slot := range outputs {
		move(s.next(words), slot)
	}
	for k := range words {
		move(words[k], state.Offset(64*k))
	}
}

// next steps the generators whose words are in these registers, and returns their outputs.
func (s isa) next(words [4]operand.Op) operand.Op {
	a, b, c, d := words[0], words[1], words[2], words[3]
	out := s.vector()
	build.VPADDQ(a, d, out)
	s.rotate(23, out)
	build.VPADDQ(a, out, out)
	shifted := s.vector()
	build.VPSLLQ(operand.U8(17), b, shifted)
	xor(b, d, d)
	if s == avx512 {
		const xorOfThree = operand.U8(0x96)
		build.VPTERNLOGQ(xorOfThree, a, c, b)
		build.VPTERNLOGQ(xorOfThree, a, shifted, c)
	} else {
		xor(a, c, c)
		xor(c, b, b)
		xor(shifted, c, c)
	}
	xor(d, a, a)
	s.rotate(45, d)
	return out
}

func (s isa) rotate(left uint8, v operand.Op) {
	if s == avx512 {
		build.VPROLQ(operand.U8(left), v, v)
		return
	}
	low := s.vector()
	build.VPSRLQ(operand.U8(64-left), v, low)
	build.VPSLLQ(operand.U8(left), v, v)
	or(low, v, v)
}

func immediate(n int) group { return same(operand.U8(n)) }

// uniform returns an odd multiple of 2⁻³¹ or 2⁻⁵³ in (0, 1), over the scale that
// it also returns. Rounding to single precision can give 1, which is harmless.
func (u unit) uniform(bits group) (v group, log2Scale int) {
	if u.size == 4 {
		odd := u.apply(or, u.pattern(1), u.apply(u.shiftRight, immediate(1), bits))
		return u.apply(build.VCVTDQ2PS, odd), -31
	}
	oneToTwo := u.apply(or, u.number(1), u.apply(u.shiftRight, immediate(12), bits))
	return u.apply(u.sub, u.number(1-0x1p-53), oneToTwo), 0
}

// centred returns an odd multiple of 2⁻³² or 2⁻⁵² in (−½, ½). It leaves a bit for sign.
func (u unit) centred(bits group) group {
	bits = u.apply(move, bits)
	if u.size == 4 {
		return u.apply(u.mul, u.number(0x1p-32), u.apply(build.VCVTDQ2PS, u.apply(or, u.pattern(1), bits)))
	}
	oneToTwo := u.apply(or, u.pattern(u.bits(1)|1), u.apply(u.shiftRight, immediate(12), bits))
	return u.apply(u.sub, u.number(1.5), oneToTwo)
}

// sign moves the lowest bit of each lane to the place of the sign.
func (u unit) sign(bits group) group {
	if u.size == 4 {
		return u.apply(build.VPSLLD, immediate(31), u.apply(move, bits))
	}
	return u.apply(build.VPSLLQ, immediate(63), u.apply(move, bits))
}

// radius returns √(−2 ln(v·2^log2Scale)). With v = f·2ᵉ and √½ ≤ f < √2,
// ln v = e ln 2 + 2 artanh s, where s = (f − 1)/(f + 1). It may overwrite scratch, which is in memory.
func (u unit) radius(v group, log2Scale int, scratch group) group {
	low := u.bits(math.Sqrt2 / 2)
	shifted := u.apply(u.addInt, u.pattern(u.bits(1)-low), v)
	f := u.apply(u.addInt, u.pattern(low), u.apply(and, u.pattern(1<<u.mantissa-1), shifted))

	// AVX2 cannot convert a 64-bit integer, so e becomes the last digits of a large number.
	large, bias := math.Ldexp(1, u.mantissa), int(u.bits(1)>>u.mantissa)
	e := u.apply(or, u.number(large), u.apply(u.shiftRight, immediate(u.mantissa), shifted))
	e = u.apply(u.sub, u.number(large+float64(bias-log2Scale)), e)

	s := u.apply(u.div, u.apply(u.add, u.number(1), f), u.apply(u.sub, u.number(1), f))
	square := u.apply(u.mul, u.number(-2*math.Ln2), e)
	// The series takes 12 registers and the caller holds 2, so under AVX2 the square waits in memory.
	if u.isa == avx2 {
		move.each(square, scratch)
	}
	series := u.polynomial(logSeries(u.logTerms), u.apply(u.mul, s, s))
	if u.isa == avx2 {
		square = u.apply(move, scratch)
	}
	u.accumulate.each(series, s, square)
	return u.apply(u.sqrt, square)
}

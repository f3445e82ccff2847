package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of kernel.Lanes, in bytes.
const (
	overlapAt = 8 * 64 * iota
	perpAt
	norm2At
	queriesAt
	mistakesAt
	squareAt
	fieldAt
	acrossAt
	marginAt
	labelAt
	signedAt
	stepAt
	flippedAt
	coinsAt

	samplesAt    = coinsAt + 4*8*64
	samplesOfRun = 8 * (2*64 + 8)
)

// The predicates of VCMPPD. Only notEqual and unordered hold of a NaN.
const (
	equal     = 0x00
	unordered = 0x03
	notEqual  = 0x04
	lessThan  = 0x11
)

func number(x float64) operand.Mem { return constant(math.Float64bits(x)) }

var signBit = number(math.Copysign(0, -1))

// value emits an instruction of AVX2 into a fresh register, and returns it.
func value(emit instruction, operands ...operand.Op) reg.VecVirtual {
	result := avx2.vector()
	emit(append(operands, result)...)
	return result
}

// comparison returns the instruction b, a: the mask of a PREDICATE b.
func comparison(predicate uint8) instruction {
	return func(ops ...operand.Op) { build.VCMPPD(append([]operand.Op{operand.U8(predicate)}, ops...)...) }
}

func blend(ops ...operand.Op) { build.VBLENDVPD(ops[0], ops[1], ops[2], ops[3]) }

func integer(param string) reg.Register { return build.Load(build.Param(param), build.GP64()) }

// The generator cannot load the package that it writes, so it takes Lanes as a pointer to its first number.

func present() {
	begin("present", avx2, "func(l *float64, i, n int)", "does what the portable present does.")
	l := pointer("l")
	samples, i := operand.Mem{Base: build.GP64()}, integer("i")
	shift := build.XMM()
	build.VMOVQ(i, shift)
	build.SHLQ(operand.U8(4), i)
	build.LEAQ(l.Idx(i, 1).Offset(samplesAt), samples.Base)
	countDown(integer("n"), 4, []cursor{{l, 8}, {samples, samplesOfRun}}, func() {
		pairs := func(run int) reg.VecVirtual {
			v := avx2.vector()
			move(samples.Offset(run*samplesOfRun), v.AsX())
			build.VINSERTF128(operand.U8(1), samples.Offset((run+2)*samplesOfRun), v, v)
			return v
		}
		even, odd := pairs(0), pairs(1)
		field, across := value(build.VUNPCKLPD, odd, even), value(build.VUNPCKHPD, odd, even)
		along := value(double.mul, l.Offset(overlapAt), field)
		margin := value(double.add, along, value(double.mul, l.Offset(perpAt), across))
		label := value(xor, field, value(and, signBit, value(build.VPSLLQ, shift, value(move, l.Offset(flippedAt)))))
		move(field, l.Offset(fieldAt))
		move(across, l.Offset(acrossAt))
		move(margin, l.Offset(marginAt))
		move(label, l.Offset(labelAt))
		move(value(xor, margin, value(and, signBit, label)), l.Offset(signedAt))
	})
	end()
}

func learn() {
	const signature = "func(l *float64, asked, gain *[64]float64, rate, keep float64, n int) (used, failed uint64)"
	begin("learn", avx2, signature, "does what the portable learn does.")
	keep := avx2.broadcast(build.Param("keep"))
	decays := value(comparison(notEqual), number(1), keep)
	countAnd(func(l operand.Mem, c, moves reg.VecVirtual) {
		kept := value(double.mul, l.Offset(perpAt), keep)
		inPlane := value(double.add, kept, value(double.mul, l.Offset(acrossAt), c))
		outside := value(double.mul, l.Offset(squareAt), value(double.mul, c, c))
		moved := value(double.sqrt, value(double.add, outside, value(double.mul, inPlane, inPlane)))
		b := value(blend, moves, moved, kept)
		m := value(double.add, value(double.mul, l.Offset(overlapAt), keep), value(double.mul, l.Offset(fieldAt), c))
		q := value(double.add, value(double.mul, m, m), value(double.mul, b, b))
		move(m, l.Offset(overlapAt))
		move(b, l.Offset(perpAt))
		move(value(blend, value(or, decays, moves), q, value(move, l.Offset(norm2At))), l.Offset(norm2At))
	})
}

func count() {
	const signature = "func(l *float64, asked, gain *[64]float64, rate float64, n int) (used, failed uint64)"
	begin("count", avx2, signature, "does what the portable count does.")
	countAnd(func(l operand.Mem, c, _ reg.VecVirtual) { move(c, l.Offset(stepAt)) })
}

// countAnd emits the rest of a routine that counts the present sample, and hands step its c and the mask of c ≠ 0.
func countAnd(step func(l operand.Mem, c, moves reg.VecVirtual)) {
	l, asked, gain := pointer("l"), pointer("asked"), pointer("gain")
	rate, zero, one := avx2.broadcast(build.Param("rate")), avx2.zero(), value(move, number(1))
	used, failed, lane := build.GP64(), build.GP64(), build.GP64()
	for _, r := range []reg.Register{used, failed, lane} {
		build.MOVQ(operand.U32(0), r)
	}
	collect := func(mask reg.VecVirtual, into reg.Register) {
		bits := build.GP64()
		build.VMOVMSKPD(mask, bits.As32())
		build.SHLXQ(lane, bits, bits)
		build.ORQ(bits, into)
	}
	countDown(integer("n"), 4, []cursor{{l, 8}, {asked, 8}, {gain, 8}}, func() {
		a := value(move, asked)
		queried := value(comparison(equal), one, a)
		c := value(and, queried, value(double.mul, gain, rate))
		moves := value(comparison(notEqual), zero, c)
		collect(moves, used)
		c = value(xor, c, value(and, signBit, value(move, l.Offset(labelAt))))
		step(l, c, moves)

		move(value(double.add, l.Offset(queriesAt), value(and, one, queried)), l.Offset(queriesAt))
		wrong := value(comparison(lessThan), zero, value(move, l.Offset(signedAt)))
		mistaken := value(build.VANDNPD, wrong, queried) // A full mask is −1.
		move(value(build.VPSUBQ, mistaken, value(move, l.Offset(mistakesAt))), l.Offset(mistakesAt))
		// Both are 0 unless the lane has failed.
		collect(value(comparison(notEqual), value(build.VANDNPD, a, queried), value(double.sub, c, c)), failed)
		build.ADDQ(operand.U8(4), lane)
	})
	build.Store(used, build.Return("used"))
	build.Store(failed, build.Return("failed"))
	end()
}

func toss() {
	begin("toss", avx2, "func(coins *uint64, asked, prob *[64]float64, n int)", "does what the portable toss does.")
	coins, asked, prob := pointer("coins"), pointer("asked"), pointer("prob")
	zero, one := avx2.zero(), value(move, number(1))
	countDown(integer("n"), 4, []cursor{{coins, 8}, {asked, 8}, {prob, 8}}, func() {
		p := value(move, prob)
		fraction := value(and, value(comparison(lessThan), p, zero), value(comparison(lessThan), one, p))
		var words [4]operand.Op
		for k := range words {
			words[k] = value(move, coins.Offset(8*64*k))
		}
		bits := avx2.next(words)
		for k, word := range words {
			move(value(blend, fraction, word, value(move, coins.Offset(8*64*k))), coins.Offset(8*64*k))
		}
		u := value(double.sub, one, value(or, one, value(double.shiftRight, operand.U8(12), bits)))
		move(value(blend, fraction, value(and, one, value(comparison(lessThan), p, u)), p), asked)
	})
	end()
}

func cubes() {
	begin("cubes", avx2, "func(dst, x []float64, scale, spread float64) float64", "is an rng.Cubes.")
	dst, x := base("dst"), base("x")
	scale, spread, sum := avx2.broadcast(build.Param("scale")), avx2.broadcast(build.Param("spread")), avx2.zero()
	loop("x", 4, []cursor{{dst, 8}, {x, 8}}, func() {
		root := value(move, x)
		square := value(double.mul, root, root)
		double.accumulate(square, square, sum)
		double.horner(number(1), spread, root)
		move(value(double.mul, value(double.mul, root, root), value(double.mul, root, scale)), dst)
	})
	storeFloat(avx2.total(sum), build.ReturnIndex(0))
	end()
}

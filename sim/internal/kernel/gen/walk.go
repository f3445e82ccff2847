package main

import (
	"math/bits"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// walker emits the reduced chain. Scalar code mispredicts a branch at most
// updates. This has none: it tries the present state on a vector of samples,
// works out the update that each would make, keeps the first that is due, and
// goes on from the sample after it.
type walker struct {
	isa
	lo, hi, minusRate, overlap, perp reg.VecVirtual // the same in every lane
}

// verdicts holds one bit for each sample of a vector.
type verdicts struct{ queried, wrong, due reg.GPVirtual }

// chainType spells out kernel.Chain, so that the generator need not load the package that it writes.
const chainType = "struct{ Lo, Hi, Rate, Overlap, Perp float64; Queries, Mistakes int64 }"

func walk(set isa) {
	begin("walk", set, "func(c *"+chainType+", fields, across, squares []float64) (steps, updates int)",
		"does what the portable walk does.")
	chain := build.Dereference(build.Param("c"))
	broadcast := func(field string) reg.VecVirtual { return set.broadcast(chain.Field(field)) }
	w := walker{set, broadcast("Lo"), broadcast("Hi"), broadcast("Rate"), broadcast("Overlap"), broadcast("Perp")}
	xor(constant(1<<63), w.minusRate, w.minusRate)
	queries, mistakes := build.Load(chain.Field("Queries"), build.GP64()), build.Load(chain.Field("Mistakes"), build.GP64())
	steps, updates := build.GP64(), build.GP64()
	build.MOVQ(operand.U32(0), steps)
	build.MOVQ(operand.U32(0), updates)
	fields, across, squares := base("fields").Idx(steps, 8), base("across").Idx(steps, 8), base("squares").Idx(updates, 8)

	build.Label("loop")
	v := w.try(fields, across, squares)
	taken := w.taken(v.due, steps)
	tally(queries, v.queried, taken)
	build.ANDNQ(v.wrong, v.queried, v.wrong)
	tally(mistakes, v.wrong, taken)
	build.POPCNTQ(taken, taken)
	build.ADDQ(taken, steps)
	build.NEGQ(v.due) // sets the carry unless it is zero
	build.ADCQ(operand.U8(0), updates)
	build.CMPQ(updates, length("squares"))
	build.JGE(operand.LabelRef("done"))
	build.CMPQ(steps, length("fields"))
	build.JL(operand.LabelRef("loop"))

	build.Label("done")
	storeFloat(w.overlap, chain.Field("Overlap"))
	storeFloat(w.perp, chain.Field("Perp"))
	build.Store(queries, chain.Field("Queries"))
	build.Store(mistakes, chain.Field("Mistakes"))
	build.Store(steps, build.Return("steps"))
	build.Store(updates, build.Return("updates"))
	end()
}

func length(param string) reg.Register { return build.Load(build.Param(param).Len(), build.GP64()) }

// tally adds to sum the number of bits set in both a and b.
func tally(sum, a, b reg.Register) {
	both := build.GP64()
	build.MOVQ(a, both)
	build.ANDQ(b, both)
	build.POPCNTQ(both, both)
	build.ADDQ(both, sum)
}

// taken returns the lanes up to the first that is due, the end of the vector or the last sample.
func (w walker) taken(due, steps reg.Register) reg.Register {
	left, lanes := length("fields"), build.GP64()
	build.SUBQ(steps, left)
	build.MOVQ(operand.U32(w.bytes/8), lanes)
	build.CMPQ(left, lanes)
	build.CMOVQLT(left, lanes)
	taken := build.GP64()
	build.BLSMSKQ(due, taken)
	build.BZHIQ(lanes, taken, taken)
	return taken
}

func (w walker) apply(emit instruction, operands ...operand.Op) reg.VecVirtual {
	result := w.vector()
	emit(append(operands, result)...)
	return result
}

// try judges a vector of samples, and makes the first update that is due.
func (w walker) try(fields, across, squares operand.Mem) verdicts {
	field, n := w.apply(move, fields), w.apply(move, across)
	margin := w.apply(double.mul, field, w.overlap)
	double.accumulate(n, w.perp, margin)
	v, due := w.judge(margin, field)

	// The factors are grouped so that few operations wait for the margin.
	overlap := w.apply(double.mul, w.minusRate, field)
	double.horner(w.overlap, margin, overlap)
	inPlane := w.apply(double.mul, w.minusRate, n)
	double.horner(w.perp, margin, inPlane)
	spread := w.apply(double.mul, w.apply(double.mul, w.minusRate, w.minusRate), w.apply(build.VBROADCASTSD, squares))
	perp2 := w.apply(double.mul, spread, w.apply(double.mul, margin, margin))
	double.accumulate(inPlane, inPlane, perp2)

	if w.isa == avx2 {
		// The roots of all lanes are taken while the permutation is looked up.
		pick := w.apply(move, firstLane(v.due))
		keepFirst := func(tried, state reg.VecVirtual) {
			build.VBLENDVPD(due, tried, state, state)
			build.VPERMPS(state, pick, state)
		}
		keepFirst(overlap, w.overlap)
		keepFirst(w.apply(build.VSQRTPD, perp2), w.perp)
		return v
	}
	// Compression puts the first lane that is due into lane 0, and otherwise leaves it alone.
	// Then b does not drift, since √(b²) = b exactly in floating point.
	first := w.apply(double.mul, w.perp, w.perp)
	build.VCOMPRESSPD(perp2, due, first)
	build.VSQRTSD(first.AsX(), first.AsX(), first.AsX())
	build.VBROADCASTSD(first.AsX(), w.perp)
	build.VCOMPRESSPD(overlap, due, w.overlap)
	build.VBROADCASTSD(w.overlap.AsX(), w.overlap)
	return v
}

// judge also returns the lanes that are due as a mask: a vector, or an opmask under AVX-512.
func (w walker) judge(margin, field reg.VecVirtual) (verdicts, reg.Register) {
	mask := func() reg.Register { return w.vector() }
	both, toBits := and, instruction(func(ops ...operand.Op) { build.VMOVMSKPD(ops[0], ops[1]) })
	if w.isa == avx512 {
		mask = func() reg.Register { return build.K() }
		both = func(ops ...operand.Op) { build.KANDB(ops[0], ops[1], ops[2]) }
		toBits = func(ops ...operand.Op) { build.KMOVB(ops[0], ops[1]) }
	}
	less := func(a, b operand.Op) reg.Register {
		const orderedLessThan = operand.U8(0x11)
		m := mask()
		build.VCMPPD(orderedLessThan, b, a, m)
		return m
	}
	size := w.apply(and, constant(1<<63-1), margin)
	queried, due := mask(), mask()
	both(less(w.lo, size), less(size, w.hi), queried)
	wrong := less(w.apply(double.mul, margin, field), constant(0))
	both(queried, wrong, due)

	v := verdicts{build.GP64(), build.GP64(), build.GP64()}
	toBits(due, v.due.As32())
	toBits(queried, v.queried.As32())
	toBits(wrong, v.wrong.As32())
	return v, due
}

// firstLane returns the permutation that copies the lowest of these four lanes to all.
func firstLane(lanes reg.Register) operand.Mem {
	table := build.GLOBL("firstLane", build.RODATA|build.NOPTR)
	for set := range 16 {
		lane := uint64(bits.TrailingZeros(uint(set)) % 4)
		for i := range 4 {
			build.DATA(32*set+8*i, operand.U64((2*lane+1)<<32|2*lane))
		}
	}
	start, offset := build.GP64(), build.GP64()
	build.LEAQ(table, start)
	build.RORXQ(operand.U8(64-5), lanes, offset)
	return operand.Mem{Base: start, Index: offset, Scale: 1}
}

// Command gen writes the assembly of package kernel. Run it with `go generate`
// in that package. It is a module of its own so that users need not fetch avo.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	build.ConstraintExpr("amd64,!purego")
	for _, set := range []isa{avx2, avx512} {
		fill(set)
		sample(set)
		addScaled(set)
	}
	present()
	learn()
	count()
	toss()
	cubes()
	arrayRoutines()
	build.Generate()
}

func begin(name string, set isa, signature, doc string) {
	build.TEXT(name+set.name, build.NOSPLIT, signature)
	build.Doc(name + set.name + " " + doc)
	build.Pragma("noescape")
}

func end() {
	build.VZEROUPPER()
	build.RET()
}

func pointer(param string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(param), build.GP64())}
}

func base(param string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(param).Base(), build.GP64())}
}

// cursor walks through an array whose elements have this size in bytes.
type cursor struct {
	operand.Mem
	size int
}

// loop repeats body for each stride of elements in a slice parameter that is not empty.
func loop(param string, stride int, cursors []cursor, body func()) {
	countDown(build.Load(build.Param(param).Len(), build.GP64()), stride, cursors, body)
}

// countDown repeats body for each stride, or part of one, in a number of elements above 0.
func countDown(left reg.Register, stride int, cursors []cursor, body func()) {
	build.Label("loop")
	body()
	for _, c := range cursors {
		build.ADDQ(operand.U32(stride*c.size), c.Base)
	}
	build.SUBQ(operand.U32(stride), left)
	build.JG(operand.LabelRef("loop"))
}

func fill(set isa) {
	begin("fill", set, "func(state *[32]uint64, dst []float64)", "fills dst with normal variates.")
	state, dst := pointer("state"), base("dst")
	u := unit{set, double}
	loop("dst", u.block(), []cursor{{dst, 8}}, func() { u.normals(state, dst) })
	end()
}

func sample(set isa) {
	begin("sample", set, "func(state *[32]uint64, x []float32, a, b []float64) (ax, bx float64)",
		"fills x with normal variates, and returns a·x and b·x.")
	state, x, a, b := pointer("state"), base("x"), base("a"), base("b")
	u := unit{set, single}
	ax, bx := set.zero(), set.zero()
	loop("x", u.block(), []cursor{{x, 4}, {a, 8}, {b, 8}}, func() {
		variates := u.normals(state, x)
		// Partial sums of their own keep the chains of additions short.
		partsA, partsB := set.group(), set.group()
		for i := range 2 * len(variates) {
			wide, accumulate := set.vector(), build.VFMADD231PD
			if i < ways {
				accumulate = build.VMULPD
			}
			build.VCVTPS2PD(set.half(variates[i/2], i%2), wide)
			accumulate(a.Offset(i*set.bytes), wide, partsA[i%ways])
			accumulate(b.Offset(i*set.bytes), wide, partsB[i%ways])
		}
		for i := range ways {
			build.VADDPD(partsA[i], ax, ax)
			build.VADDPD(partsB[i], bx, bx)
		}
	})
	storeFloat(set.total(ax), build.Return("ax"))
	storeFloat(set.total(bx), build.Return("bx"))
	end()
}

func addScaled(set isa) {
	begin("addScaled", set, "func(w []float64, c float64, x []float32)", "adds c·x to w.")
	w, x, c := base("w"), base("x"), set.broadcast(build.Param("c"))
	loop("w", ways*set.bytes/8, []cursor{{w, 8}, {x, 4}}, func() {
		for i, v := range set.group() {
			build.VCVTPS2PD(x.Offset(i*set.bytes/2), v)
			build.VFMADD213PD(w.Offset(i*set.bytes), c, v)
			build.VMOVUPD(v, w.Offset(i*set.bytes))
		}
	})
	end()
}

// half returns half 0 or 1 of a vector in memory, or in a register of AVX-512.
func (s isa) half(v operand.Op, which int) operand.Op {
	if m, ok := v.(operand.Mem); ok {
		return m.Offset(which * s.bytes / 2)
	}
	if which == 0 {
		return v.(reg.VecVirtual).AsY()
	}
	high := s.vector().AsY()
	build.VEXTRACTF64X4(operand.U8(1), v, high)
	return high
}

// total sums the float64 lanes of v into its first, and returns v.
func (s isa) total(v reg.VecVirtual) reg.VecVirtual {
	high := s.vector()
	if s == avx512 {
		build.VEXTRACTF64X4(operand.U8(1), v, high.AsY())
		build.VADDPD(high.AsY(), v.AsY(), v.AsY())
	}
	build.VEXTRACTF128(operand.U8(1), v.AsY(), high.AsX())
	build.VADDPD(high.AsX(), v.AsX(), v.AsX())
	build.VHADDPD(v.AsX(), v.AsX(), v.AsX())
	return v
}

// avo's Load and Store move a float64 with an SSE instruction. Among AVX
// instructions that stalls some CPUs for tens of nanoseconds, so use these.

func (s isa) broadcast(from gotypes.Component) reg.VecVirtual {
	v := s.vector()
	build.VBROADCASTSD(address(from), v)
	return v
}

func storeFloat(v reg.VecVirtual, to gotypes.Component) { build.VMOVSD(v.AsX(), address(to)) }

func address(c gotypes.Component) operand.Mem {
	resolved, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
)

// arrayRoutines emits the operations of package array.
func arrayRoutines() {
	u := unit{avx2, double}
	routine := func(name string, arity int, body func(x []group) group) {
		begin(name, avx2, "func(dst, a, b, c *[64]float64, n int)", "is an array.Routine.")
		cursors := []cursor{{pointer("dst"), 8}}
		var args []group
		for i, param := range []string{"a", "b", "c"}[:arity] {
			cursors = append(cursors, cursor{pointer(param), 8})
			args = append(args, u.array(cursors[i+1].Mem))
		}
		countDown(integer("n"), 4*ways, cursors, func() { move.each(body(args), u.array(cursors[0].Mem)) })
		end()
	}
	load := func(x group) group { return u.apply(move, x) }
	negated := func(x group) group { return u.apply(xor, same(signBit), x) }
	// VMINPD returns its second argument at a NaN or at two zeros, so both orders are joined.
	least := func(a, b group) group {
		return u.apply(or, u.apply(build.VMINPD, a, b), u.apply(build.VMINPD, b, a))
	}

	routine("add", 2, func(x []group) group { return u.apply(u.add, x[1], load(x[0])) })
	routine("sub", 2, func(x []group) group { return u.apply(u.sub, x[1], load(x[0])) })
	routine("mul", 2, func(x []group) group { return u.apply(u.mul, x[1], load(x[0])) })
	routine("div", 2, func(x []group) group {
		return u.apply(u.div, u.apply(u.add, u.number(0), load(x[1])), load(x[0]))
	})
	routine("min", 2, func(x []group) group { return least(load(x[0]), load(x[1])) })
	routine("max", 2, func(x []group) group { return negated(least(negated(load(x[0])), negated(load(x[1])))) })
	routine("less", 2, func(x []group) group {
		a := load(x[0])
		return u.apply(or, u.apply(and, u.number(1), u.apply(comparison(lessThan), x[1], a)),
			u.apply(comparison(unordered), x[1], a))
	})
	routine("choose", 3, func(x []group) group {
		a := load(x[0])
		otherwise := u.apply(or, x[2], u.apply(comparison(notEqual), u.number(0), a)) // A full mask is a NaN.
		return u.apply(blend, u.apply(comparison(equal), u.number(1), a), x[1], otherwise)
	})
	routine("neg", 1, func(x []group) group { return negated(load(x[0])) })
	routine("abs", 1, func(x []group) group { return u.apply(and, u.pattern(1<<63-1), load(x[0])) })
	routine("sqrt", 1, func(x []group) group { return u.apply(u.sqrt, x[0]) })
	routine("exp", 1, func(x []group) group { return u.exp(x[0]) })

	begin("spread", avx2, "func(dst, a, b, c *[64]float64, n int)", "is an array.Routine.")
	dst, first := pointer("dst"), value(build.VBROADCASTSD, pointer("a"))
	countDown(integer("n"), 4*ways, []cursor{{dst, 8}}, func() { move.each(same(first), u.array(dst)) })
	end()
}

// exp rounds as math.Exp does on amd64 with FMA, by the method of Shibata (2010):
// with x = k ln 2 + 16r, it sums the series of eʳ − 1 and squares four times.
func (u unit) exp(x group) group {
	const (
		ln2High = 0.69314718055966295651160180568695068359375
		ln2Low  = 0.28235290563031577122588448175013436025525412068e-12
		rounder = 0x1.8p52 // Adding it leaves a whole number in the last bits.
	)
	x = u.apply(build.VMINPD, u.apply(build.VMAXPD, x, u.apply(move, u.number(-760))), u.apply(move, u.number(710)))
	k := u.apply(u.sub, u.number(rounder), u.apply(u.add, u.number(rounder), u.apply(u.mul, u.number(math.Log2E), x)))
	u.accumulate.each(u.number(-ln2High), k, x)
	u.accumulate.each(u.number(-ln2Low), k, x)
	r := u.apply(u.mul, u.number(1.0/16), x)
	r = u.apply(u.mul, r,
		u.polynomial([]float64{1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320}, r))
	for range 3 {
		r = u.apply(u.mul, r, u.apply(u.add, u.number(2), r))
	}
	u.horner.each(u.number(1), u.apply(u.add, u.number(2), r), r)

	// 2ᵏ comes in two factors, so that a subnormal result is rounded once.
	power := func(k group) group {
		return u.apply(build.VPSLLQ, immediate(52), u.apply(u.add, u.number(rounder+1023), k))
	}
	normal := u.apply(build.VMAXPD, u.number(-1022), k)
	r = u.apply(u.mul, r, power(u.apply(u.sub, normal, k)))
	return u.apply(u.mul, r, power(normal))
}

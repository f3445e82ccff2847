// Package array evaluates an expression at many points at once, one operation
// at a time, so that each is a short loop that a CPU can run in vector registers.
package array

import "math/bits"

// Width is the number of lanes of a [Vector].
const Width = 64

// Vector holds one number for each lane.
type Vector = [Width]float64

// Program is a list of operations. The methods that append one return the
// vector that it will write. A Program is not safe for concurrent use.
type Program struct {
	needed   *Vector
	routines *Routines
	steps    []step
}

type step struct {
	run          Routine
	dst, a, b, c *Vector
}

// NewProgram returns an empty program that will run on these routines. If needed
// is not nil, slow operations skip the lanes where it is 0, whose results then mean nothing.
func NewProgram(routines *Routines, needed *Vector) *Program {
	return &Program{needed: needed, routines: routines}
}

// Constant returns a vector with x in every lane.
func Constant(x float64) *Vector {
	v := new(Vector)
	for i := range v {
		v[i] = x
	}
	return v
}

func (p *Program) add(run Routine, args ...*Vector) *Vector {
	var in [3]*Vector
	copy(in[:], args)
	dst := new(Vector)
	p.steps = append(p.steps, step{run, dst, in[0], in[1], in[2]})
	return dst
}

// Apply appends an operation on as many vectors as it takes.
func (p *Program) Apply(op Op, args ...*Vector) *Vector {
	if op == Exp {
		return p.add(p.routines[op], args[0], p.needed)
	}
	return p.add(p.routines[op], args...)
}

// Update appends x ← op(x, y).
func (p *Program) Update(op Op, x, y *Vector) {
	p.steps = append(p.steps, step{run: p.routines[op], dst: x, a: x, b: y})
}

// Shared appends a number that is the same in all lanes, and so takes one call of f.
func (p *Program) Shared(f func() float64) *Vector {
	spread := p.routines[Spread]
	return p.add(func(dst, _, _, _ *Vector, n int) {
		dst[0] = f()
		spread(dst, dst, nil, nil, n)
	})
}

// Each appends a function that has no [Op], and so takes a call for each lane.
func (p *Program) Each(f func(lane int) float64) *Vector {
	return p.add(func(dst, _, _, _ *Vector, n int) {
		for rest := lanesOf(p.needed, n); rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros64(rest)
			dst[i] = f(i)
		}
	})
}

// Run evaluates the first n lanes, for 1 ≤ n ≤ Width. It may overwrite the other lanes of its results.
func (p *Program) Run(n int) {
	for i := range p.steps {
		s := &p.steps[i]
		s.run(s.dst, s.a, s.b, s.c, n)
	}
}

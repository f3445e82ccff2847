package interval

import (
	"math"
	"testing"
)

// Every interval with ends among these is tried, with every one of them that it holds.
var awkward = []float64{
	-inf, -1e300, -7, -2, -1, -0.5, math.Copysign(0, -1), 0, 1e-300, 0.5, 1, 1.6, 2, 3, 4.8, 1e300, inf,
}

type sample struct {
	set     Interval
	members []float64
}

func samples() []sample {
	all := []sample{{Point(math.NaN()), []float64{math.NaN()}}, {New(1, 2).OrNaN(true), []float64{1, 2, math.NaN()}}}
	for i, lo := range awkward {
		for j := i; j < len(awkward); j++ {
			all = append(all, sample{New(lo, awkward[j]), awkward[i : j+1]})
		}
	}
	return all
}

func TestBinaryBoundsEncloseTheValues(t *testing.T) {
	sets := samples()
	for name, c := range map[string]struct {
		f     func(x, y float64) float64
		bound func(a, b Interval) Interval
	}{
		"+": {func(x, y float64) float64 { return x + y }, Add},
		"-": {func(x, y float64) float64 { return x - y }, Sub},
		"*": {func(x, y float64) float64 { return x * y }, Mul}, "/": {Quotient, Div},
		"^": {Power, Pow}, "<": {Below, Less},
		"min": {func(x, y float64) float64 { return min(x, y) }, Min},
		"max": {func(x, y float64) float64 { return max(x, y) }, Max},
	} {
		for _, a := range sets {
			for _, b := range sets {
				bound := c.bound(a.set, b.set)
				for _, x := range a.members {
					for _, y := range b.members {
						if !bound.Contains(c.f(x, y)) {
							t.Fatalf("%g %s %g = %g, outside %v from %v and %v",
								x, name, y, c.f(x, y), bound, a.set, b.set)
						}
					}
				}
			}
		}
	}
}

func TestUnaryBoundsEncloseTheValues(t *testing.T) {
	for name, c := range map[string]struct {
		f     func(float64) float64
		bound func(Interval) Interval
	}{
		"abs": {math.Abs, Abs}, "sin": {math.Sin, Sin}, "cos": {math.Cos, Cos}, "tan": {math.Tan, Tan},
		"acos": {math.Acos, func(a Interval) Interval { return Monotone(math.Acos, New(-1, 1), a) }},
	} {
		for _, a := range samples() {
			for _, x := range a.members {
				if bound := c.bound(a.set); !bound.Contains(c.f(x)) {
					t.Fatalf("%s(%g) = %g, outside %v from %v", name, x, c.f(x), bound, a.set)
				}
			}
		}
	}
}

// Bounds that held everything would pass the tests above.
func TestBoundsAreTight(t *testing.T) {
	for _, c := range [][2]Interval{
		{Sub(New(1, 2), New(0, 3)), New(-2, 2)},
		{Mul(New(-1, 2), New(3, 4)), New(-4, 8)},
		{Div(Point(3), New(0, 2)), New(1.5, inf)},
		{Pow(New(-3, 2), Point(2)), New(0, 9)},
		{Pow(New(-3, 2), Point(3)), New(-27, 8)},
		{Less(New(0, 1), New(1, 2)), New(0, 1)},
		{Less(New(1, 2), New(0, 1)), Point(0)},
		{Cos(New(-1, 2)), New(math.Cos(2), 1)},
		{Tan(New(-1, 1)), New(math.Tan(-1), math.Tan(1))},
		{Monotone(math.Sqrt, New(0, inf), New(-1, 4)), New(0, 2).OrNaN(true)},
	} {
		if c[0] != c[1] {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
}

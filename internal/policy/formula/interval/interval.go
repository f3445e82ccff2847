// Package interval bounds a floating-point computation over ranges of its inputs.
//
// The bounds hold for the rounded results, not for the real ones. Rounding keeps
// order, so the arithmetic needs no outward step. The functions of package math
// may break order in their last digits, and their bounds hold only up to that.
package interval

import "math"

// Interval is the set of numbers from Lo to Hi, infinities included, and NaN
// too if that is set. It has no numbers if Lo > Hi. The sign of a zero plays no part.
type Interval struct {
	Lo, Hi float64
	NaN    bool
}

var inf = math.Inf(1)

// New returns the numbers from lo to hi.
func New(lo, hi float64) Interval { return Interval{Lo: lo, Hi: hi} }

// Empty returns the set with no member.
func Empty() Interval { return New(inf, -inf) }

// Reals returns every number, but not NaN.
func Reals() Interval { return New(-inf, inf) }

// Point returns the set that holds only x, which may be NaN.
func Point(x float64) Interval {
	if math.IsNaN(x) {
		return Empty().OrNaN(true)
	}
	return New(x, x)
}

// Contains reports whether x, which may be NaN, is a member.
func (a Interval) Contains(x float64) bool { return a.Lo <= x && x <= a.Hi || a.NaN && math.IsNaN(x) }

// Single reports whether there is at most one member.
func (a Interval) Single() bool { return a.Lo > a.Hi || a.Lo == a.Hi && !a.NaN }

// OrNaN adds NaN to the set if possible is true.
func (a Interval) OrNaN(possible bool) Interval { return Interval{a.Lo, a.Hi, a.NaN || possible} }

// Hull returns the least interval that holds both.
func Hull(a, b Interval) Interval { return Interval{min(a.Lo, b.Lo), max(a.Hi, b.Hi), a.NaN || b.NaN} }

func (a Interval) numberless() bool { return a.Lo > a.Hi }
func (a Interval) unbounded() bool  { return a.Lo == -inf || a.Hi == inf }

// corners bounds a function that is monotone in each argument.
func corners(f func(x, y float64) float64, a, b Interval) Interval {
	if a.numberless() || b.numberless() {
		return Point(math.NaN())
	}
	p, q, r, s := f(a.Lo, b.Lo), f(a.Lo, b.Hi), f(a.Hi, b.Lo), f(a.Hi, b.Hi)
	lo := min(p, q, r, s)
	if math.IsNaN(lo) {
		return Reals().OrNaN(true)
	}
	return Interval{lo, max(p, q, r, s), a.NaN || b.NaN}
}

// Add bounds x + y.
func Add(a, b Interval) Interval { return corners(func(x, y float64) float64 { return x + y }, a, b) }

// Sub bounds x − y.
func Sub(a, b Interval) Interval { return Add(a, Neg(b)) }

// Neg bounds −x.
func Neg(a Interval) Interval { return Interval{-a.Hi, -a.Lo, a.NaN} }

// Mul bounds x·y.
func Mul(a, b Interval) Interval {
	product := corners(func(x, y float64) float64 { return x * y }, a, b)
	return product.OrNaN(a.Contains(0) && b.unbounded() || b.Contains(0) && a.unbounded())
}

// Quotient returns x/y, reading −0 as 0.
func Quotient(x, y float64) float64 {
	if y == 0 {
		return x * inf
	}
	return x / y
}

// Div bounds [Quotient].
func Div(a, b Interval) Interval {
	result := corners(Quotient, a, b).OrNaN(a.Contains(0) && b.Contains(0))
	if b.Lo < 0 && b.Hi >= 0 && !result.numberless() {
		return Reals().OrNaN(result.NaN)
	}
	return result
}

// Min bounds min(x, y).
func Min(a, b Interval) Interval {
	return corners(func(x, y float64) float64 { return min(x, y) }, a, b)
}

// Max bounds max(x, y).
func Max(a, b Interval) Interval { return Neg(Min(Neg(a), Neg(b))) }

// Below returns 1 if x < y, 0 if x ≥ y, and NaN if either is NaN.
func Below(x, y float64) float64 {
	switch {
	case x < y:
		return 1
	case x >= y:
		return 0
	}
	return math.NaN()
}

// Less bounds [Below].
func Less(a, b Interval) Interval {
	if a.numberless() || b.numberless() {
		return Point(math.NaN())
	}
	return Interval{Below(a.Hi, b.Lo), Below(a.Lo, b.Hi), a.NaN || b.NaN}
}

// Abs bounds |x|.
func Abs(a Interval) Interval {
	if a.numberless() {
		return a
	}
	return Interval{max(a.Lo, -a.Hi, 0), max(-a.Lo, a.Hi), a.NaN}
}

// Monotone bounds a function that only rises or only falls on its domain, and is NaN outside.
func Monotone(f func(float64) float64, domain, a Interval) Interval {
	inside := Interval{max(a.Lo, domain.Lo), min(a.Hi, domain.Hi), a.NaN || a.Lo < domain.Lo || a.Hi > domain.Hi}
	if inside.numberless() {
		return Point(math.NaN())
	}
	x, y := f(inside.Lo), f(inside.Hi)
	return Interval{min(x, y), max(x, y), inside.NaN}
}

// Power returns xʸ. Unlike [math.Pow] it reads −0 as 0, and keeps every NaN.
func Power(x, y float64) float64 {
	switch {
	case math.IsNaN(x) || math.IsNaN(y):
		return math.NaN()
	case y == 2:
		return x * x
	case x == 0:
		x = 0
	}
	return math.Pow(x, y)
}

// Pow bounds [Power].
func Pow(a, b Interval) Interval {
	switch {
	case a.Lo >= 0 || b.numberless():
		return corners(Power, a, b)
	case b.Lo != b.Hi || b.unbounded():
		return Reals().OrNaN(true)
	case math.Mod(b.Lo, 2) == 0:
		return corners(Power, Abs(a), b)
	case b.Lo != math.Floor(b.Lo):
		// A negative base gives NaN, but for −Inf, which acts as +Inf.
		return Hull(corners(Power, New(0, a.Hi), b), Point(Power(a.Lo, b.Lo))).OrNaN(true)
	case b.Lo < 0 && a.Hi >= 0:
		return Reals().OrNaN(a.NaN || b.NaN)
	}
	return corners(Power, a, b)
}

// TimesLog returns x ln y, which is 0 if x is 0 and y is not NaN.
func TimesLog(x, y float64) float64 {
	if x == 0 && !math.IsNaN(y) {
		return 0
	}
	return x * math.Log(y)
}

// Xlogy bounds [TimesLog].
func Xlogy(a, b Interval) Interval {
	return corners(TimesLog, a, b).OrNaN(a.unbounded() && b.Contains(1))
}

// Sin bounds sin x.
func Sin(a Interval) Interval { return wave(math.Sin, math.Pi/2, a) }

// Cos bounds cos x.
func Cos(a Interval) Interval { return wave(math.Cos, 0, a) }

func wave(f func(float64) float64, crest float64, a Interval) Interval {
	if a.unbounded() {
		return New(-1, 1).OrNaN(true)
	}
	result := Monotone(f, Reals(), a)
	if a.meets(crest, 2*math.Pi) {
		result.Hi = 1
	}
	if a.meets(crest+math.Pi, 2*math.Pi) {
		result.Lo = -1
	}
	return result
}

// Tan bounds tan x.
func Tan(a Interval) Interval {
	if a.unbounded() || a.meets(math.Pi/2, math.Pi) {
		return Reals().OrNaN(a.NaN || a.unbounded())
	}
	return Monotone(math.Tan, Reals(), a)
}

// meets reports whether offset + k·period may lie in a, for some whole k.
func (a Interval) meets(offset, period float64) bool {
	if a.numberless() {
		return false
	}
	slack := 0x1p-49 * (1 + max(-a.Lo, a.Hi))
	return math.Ceil((a.Lo-slack-offset)/period) <= (a.Hi+slack-offset)/period
}

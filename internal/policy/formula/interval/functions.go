package interval

import "math"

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

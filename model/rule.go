package model

import (
	"math"
	"reflect"
)

// Rule is a learning rule: stochastic gradient descent on a loss of the signed
// margin h = yω, which is negative on a mistake. Its methods must be pure.
//
// A rule may also implement [Kinked], [Homogeneous] and [Stateful], and `Validate() error`
// for its parameters. Lacking one of these fails safe.
type Rule interface {
	// Gain returns g(h) = −Loss′(h).
	Gain(h float64) float64
	Loss(h float64) float64
}

// Adatron has the loss ½ max(−h, 0)². At η = 2 it reflects the student.
type Adatron struct{}

// Gain returns max(−h, 0).
func (Adatron) Gain(h float64) float64 {
	if h < 0 {
		return -h
	}
	return 0
}

func (Adatron) Loss(h float64) float64 { return min(h, 0) * min(h, 0) / 2 }
func (Adatron) Kinks() []float64       { return nil }
func (Adatron) GainDegree() float64    { return 1 }
func (Adatron) String() string         { return "adatron" }

// Perceptron has the loss max(−h, 0). A zero margin counts as a mistake.
type Perceptron struct{}

// Gain returns 1 for h ≤ 0, and otherwise 0.
func (Perceptron) Gain(h float64) float64 { return indicator(h <= 0) }
func (Perceptron) Loss(h float64) float64 { return max(-h, 0) }
func (Perceptron) Kinks() []float64       { return nil }
func (Perceptron) GainDegree() float64    { return 0 }
func (Perceptron) String() string         { return "perceptron" }

// Hebb has the loss −h, so it learns from every label alike.
type Hebb struct{}

// Gain returns 1.
func (Hebb) Gain(float64) float64   { return 1 }
func (Hebb) Loss(h float64) float64 { return -h }
func (Hebb) Kinks() []float64       { return nil }
func (Hebb) GainDegree() float64    { return 0 }
func (Hebb) String() string         { return "hebb" }

// Logistic has the loss ln(1 + e⁻ʰ).
type Logistic struct{}

// Gain returns 1/(1 + eʰ).
func (Logistic) Gain(h float64) float64 { return 1 / (1 + math.Exp(h)) }
func (Logistic) Loss(h float64) float64 { return max(-h, 0) + math.Log1p(math.Exp(-math.Abs(h))) }
func (Logistic) Kinks() []float64       { return nil }
func (Logistic) String() string         { return "logistic" }

// Hinge has the loss max(1 − h, 0), and the gain 1 for h < 1: the perceptron with a margin.
type Hinge struct{}

func (Hinge) Gain(h float64) float64 { return indicator(h < 1) }
func (Hinge) Loss(h float64) float64 { return max(1-h, 0) }
func (Hinge) Kinks() []float64       { return []float64{1} }
func (Hinge) String() string         { return "hinge" }

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// Kinked is a rule that says where its gain is not smooth. Without it the ODE
// scans the gain, and may miss a bump narrower than 5% of its margin.
type Kinked interface {
	// Kinks returns the margins other than 0 at which the gain or a derivative
	// jumps. Between them it must vary no faster than the logistic gain. Their
	// order and signs do not matter, and spare ones are harmless.
	Kinks() []float64
}

// Homogeneous is a rule whose gain is a power of the margin on each side of 0,
//
//	g(ch) = cᵏ g(h)  for all c > 0.
//
// With k = 1 the angle does not depend on the student's norm.
type Homogeneous interface {
	// GainDegree returns k.
	GainDegree() float64
}

// Kinks returns what a [Kinked] rule declares. A type that embeds another such
// rule declares nothing, since it inherits the method even if it changes the gain.
func Kinks(rule Rule) (kinks []float64, declared bool) {
	if kinked, ok := trait[Kinked](rule); ok {
		return kinked.Kinks(), true
	}
	return nil, false
}

// GainDegree returns what a [Homogeneous] rule declares, and otherwise NaN, which
// equals no degree. As for [Kinks], a type that embeds such a rule declares nothing.
func GainDegree(rule Rule) float64 {
	if homogeneous, ok := trait[Homogeneous](rule); ok {
		return homogeneous.GainDegree()
	}
	return math.NaN()
}

// SameRule reports whether two rules are known to have the same gain: they are
// equal, but for a pointer, or [Homogeneous] of one degree and equal at 0 and ±1.
// A multiple of a gain is another rule, since the factor changes what η means.
func SameRule(a, b Rule) bool {
	if GainDegree(a) == GainDegree(b) {
		return a.Gain(-1) == b.Gain(-1) && a.Gain(0) == b.Gain(0) && a.Gain(1) == b.Gain(1)
	}
	x, y := reflect.Indirect(reflect.ValueOf(a)), reflect.Indirect(reflect.ValueOf(b))
	return x.IsValid() && x.Comparable() && x.Equal(y)
}

// trait returns the rule as a T, unless it may have the methods from an embedded field.
func trait[T any](rule Rule) (T, bool) {
	t, ok := rule.(T)
	if v := reflect.Indirect(reflect.ValueOf(rule)); ok && v.Kind() == reflect.Struct {
		for i := range v.NumField() {
			if f, want := v.Type().Field(i), reflect.TypeFor[T](); f.Anonymous {
				ok = ok && !f.Type.Implements(want) && !reflect.PointerTo(f.Type).Implements(want)
			}
		}
	}
	return t, ok
}

// validateDegree tries a declared degree at a few margins, since results rest on it.
func validateDegree(rule Rule) error {
	k, holds := GainDegree(rule), true
	if math.IsNaN(k) {
		return nil
	}
	for _, h := range [...]float64{-300, -0.01, 0.01, 300} {
		want := rule.Gain(math.Copysign(1, h)) * math.Pow(math.Abs(h), k)
		holds = holds && math.Abs(rule.Gain(h)-want) <= 1e-12*math.Abs(want)
	}
	return require(holds, "rule", rule, "its gain does not have the degree that GainDegree declares")
}

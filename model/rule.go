package model

import "math"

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

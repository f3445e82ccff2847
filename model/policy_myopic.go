package model

import (
	"math"
	"unique"

	"gonum.org/v1/gonum/mathext"
)

// MyopicCost returns the oracle policy that queries when a label is cheaper
// than the expected mistake,
//
//	P(mistake | ω) = Φ(−|ω| cot θ/√q) > Δ,  Δ ≥ 0.
//
// For m > 0 and Δ < ½ that is |ω| < z √q tan θ, with z = −Φ⁻¹(Δ).
func MyopicCost(delta float64) Policy {
	z := math.NaN()
	if delta >= 0 {
		z = -mathext.NormalQuantile(min(delta, 1))
	}
	return myopicCost{unique.Make(price{delta, z})}
}

type price struct{ delta, z float64 }

// myopicCost is one word, so that a call through the interface needs no wrapper
// to copy the state. Policies at equal prices are still equal.
type myopicCost struct{ price unique.Handle[price] }

func (p myopicCost) z() float64 { return p.price.Value().z }

func (p myopicCost) Prob(s State, margin float64) float64 {
	return indicator(math.Abs(margin)*s.Overlap < p.z()*s.Perp*math.Sqrt(s.Norm2))
}

func (p myopicCost) threshold(s State) float64 {
	return p.z() * s.Perp * math.Sqrt(s.Norm2) / s.Overlap
}

func (p myopicCost) Edges(dst []float64, s State) []float64 { return append(dst, p.threshold(s)) }

func (p myopicCost) Reach(s State) (margin, until float64) {
	switch {
	case p.z() <= 0 && s.Overlap >= 0:
		return 0, math.Inf(1)
	case s.Overlap <= 0:
		return math.Inf(1), math.Inf(1)
	}
	return p.threshold(s), math.Inf(1)
}

func (myopicCost) Blind() bool       { return false }
func (myopicCost) String() string    { return "myopic-cost" }
func (p myopicCost) Validate() error { return validateDelta(p.price.Value().delta) }

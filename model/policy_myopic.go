package model

import (
	"cmp"
	"math"
	"unique"

	"gonum.org/v1/gonum/mathext"
)

// MyopicCost returns the oracle policy that queries when a label is cheaper than the expected
// mistake, that is when P(mistake | ω) > Δ, for Δ ≥ 0. With S = √(sin²θ + σ²),
//
//	P(mistake | ω) = ρ + (1 − 2ρ) Φ(−|ω| cos θ/(S√q)).
//
// For m > 0 and ρ < Δ < ½ it queries when |ω| < z √q S/cos θ, with z = −Φ⁻¹((Δ − ρ)/(1 − 2ρ)).
// Without noise that bound is z √q tan θ. For Δ ≤ ρ it queries everything.
func MyopicCost(delta float64, noise Noise) Policy {
	z := math.NaN()
	if delta >= 0 && noise.Validate() == nil {
		z = -mathext.NormalQuantile(min(max((delta-noise.Flip)/(1-2*noise.Flip), 0), 1))
	}
	return myopicCost{unique.Make(price{delta, z, noise})}
}

type price struct {
	delta, z float64
	noise    Noise
}

// myopicCost is one word, so that a call through the interface needs no wrapper
// to copy the state. Policies at equal prices are still equal.
type myopicCost struct{ price unique.Handle[price] }

func (p myopicCost) z() float64 { return p.price.Value().z }

// MyopicBound returns z and σ, for a method that cannot call Prob: one that steps many runs, or a network.
func (p myopicCost) MyopicBound() (z, sigma float64) { return p.z(), p.price.Value().noise.Sigma }

// bound returns z q S, below which |ω| m is queried.
func (p myopicCost) bound(s *State) float64 {
	at, spread := p.price.Value(), s.Perp
	if at.noise.Sigma > 0 {
		spread = math.Sqrt(s.Perp*s.Perp + at.noise.Sigma*at.noise.Sigma*s.Norm2)
	}
	return at.z * spread * math.Sqrt(s.Norm2)
}

func (p myopicCost) Prob(s State, margin float64) float64 {
	return indicator(math.Abs(margin)*s.Overlap < p.bound(&s))
}

func (p myopicCost) threshold(s State) float64 { return p.bound(&s) / s.Overlap }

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

func (myopicCost) NextJump(float64) float64 { return math.Inf(1) }
func (myopicCost) Blind() bool              { return false }
func (myopicCost) String() string           { return "myopic-cost" }
func (p myopicCost) Validate() error {
	return cmp.Or(validateDelta(p.price.Value().delta), p.price.Value().noise.Validate())
}

package model

import "math"

// CesaBianchi queries with probability B/(B + |ω|), after Cesa-Bianchi,
// Gentile and Zaniboni (2006).
type CesaBianchi struct {
	B float64 // above 0
}

func (p CesaBianchi) Prob(_ State, margin float64) float64   { return p.B / (p.B + math.Abs(margin)) }
func (p CesaBianchi) Edges(dst []float64, _ State) []float64 { return append(dst, p.B) }
func (CesaBianchi) NextJump(float64) float64                 { return math.Inf(1) }
func (CesaBianchi) Blind() bool                              { return true }
func (p CesaBianchi) String() string                         { return "cesa-bianchi:" + formatNumber(p.B) }

// Validate reports a B that is not positive and finite.
func (p CesaBianchi) Validate() error {
	return require(positive(p.B), "policy", p, "B must be finite and above 0")
}

// Exp queries with probability exp(−G|ω|), after Sculley (2007).
type Exp struct {
	G float64 // at least 0
}

func (p Exp) Prob(_ State, margin float64) float64 { return math.Exp(-p.G * math.Abs(margin)) }
func (Exp) NextJump(float64) float64               { return math.Inf(1) }
func (Exp) Blind() bool                            { return true }
func (p Exp) String() string                       { return "exp:" + formatNumber(p.G) }

// Edges marks the scale of the decay, which a quadrature would miss at large G.
func (p Exp) Edges(dst []float64, _ State) []float64 { return append(dst, 8/p.G, 40/p.G) }

// Validate reports a G that is negative or not finite.
func (p Exp) Validate() error {
	return require(nonNegative(p.G), "policy", p, "G must be finite and at least 0")
}

package model

import (
	"fmt"
	"math"
)

// All queries every sample.
type All struct{}

func (All) Prob(State, float64) float64            { return 1 }
func (All) Edges(dst []float64, _ State) []float64 { return dst }
func (All) NextJump(float64) float64               { return math.Inf(1) }
func (All) Blind() bool                            { return true }
func (All) String() string                         { return "all" }

// None queries nothing.
type None struct{}

func (None) Prob(State, float64) float64            { return 0 }
func (None) Edges(dst []float64, _ State) []float64 { return dst }
func (None) Reach(State) (margin, until float64)    { return 0, math.Inf(1) }
func (None) NextJump(float64) float64               { return math.Inf(1) }
func (None) Blind() bool                            { return true }
func (None) String() string                         { return "none" }

// Random queries each sample with probability P, whatever its margin.
type Random struct {
	P float64 // in [0, 1]
}

func (p Random) Prob(State, float64) float64          { return p.P }
func (Random) Edges(dst []float64, _ State) []float64 { return dst }
func (Random) NextJump(float64) float64               { return math.Inf(1) }
func (Random) Blind() bool                            { return true }
func (p Random) String() string                       { return fmt.Sprintf("random:%g", p.P) }

// Validate reports a P outside [0, 1].
func (p Random) Validate() error {
	return require(0 <= p.P && p.P <= 1, "policy", p, "P must be a probability, from 0 to 1")
}

// Inner queries when |ω| < K.
type Inner struct {
	K float64 // at least 0
}

func (p Inner) Prob(_ State, margin float64) float64   { return indicator(math.Abs(margin) < p.K) }
func (p Inner) Edges(dst []float64, _ State) []float64 { return append(dst, p.K) }
func (p Inner) Reach(State) (margin, until float64)    { return p.K, math.Inf(1) }
func (Inner) NextJump(float64) float64                 { return math.Inf(1) }
func (Inner) Blind() bool                              { return true }
func (p Inner) String() string                         { return fmt.Sprintf("inner:%g", p.K) }

// Validate reports a K that is negative or not finite.
func (p Inner) Validate() error {
	return require(nonNegative(p.K), "policy", p, "K must be finite and at least 0")
}

// Band queries when Lo < |ω| < Hi.
type Band struct {
	Lo, Hi float64 // 0 ≤ Lo ≤ Hi
}

func (p Band) Prob(_ State, margin float64) float64 {
	size := math.Abs(margin)
	return indicator(p.Lo < size && size < p.Hi)
}

func (p Band) Edges(dst []float64, _ State) []float64 { return append(dst, p.Lo, p.Hi) }
func (p Band) Reach(State) (margin, until float64)    { return p.Hi, math.Inf(1) }
func (Band) NextJump(float64) float64                 { return math.Inf(1) }
func (Band) Blind() bool                              { return true }
func (p Band) String() string                         { return fmt.Sprintf("band:%g,%g", p.Lo, p.Hi) }

// Validate reports bounds that are out of order, negative or not finite.
func (p Band) Validate() error {
	return require(nonNegative(p.Lo) && nonNegative(p.Hi) && p.Lo <= p.Hi,
		"policy", p, "LO and HI must be finite, with 0 ≤ LO ≤ HI")
}

// KOverT queries when |ω| < K/t, and so queries everything at t = 0.
type KOverT struct {
	K float64 // above 0
}

func (p KOverT) Prob(s State, margin float64) float64   { return indicator(math.Abs(margin)*s.T < p.K) }
func (p KOverT) Edges(dst []float64, s State) []float64 { return append(dst, p.K/s.T) }
func (KOverT) NextJump(float64) float64                 { return math.Inf(1) }
func (KOverT) Blind() bool                              { return true }
func (p KOverT) String() string                         { return fmt.Sprintf("k-over-t:%g", p.K) }

// Reach would hold for ever, but lapses at 2t so that it is renewed while tight.
func (p KOverT) Reach(s State) (margin, until float64) { return p.K / s.T, 2 * s.T }

// Validate reports a K that is not positive and finite.
func (p KOverT) Validate() error {
	return require(positive(p.K), "policy", p, "K must be finite and above 0")
}

// CesaBianchi queries with probability B/(B + |ω|), after Cesa-Bianchi,
// Gentile and Zaniboni (2006).
type CesaBianchi struct {
	B float64 // above 0
}

func (p CesaBianchi) Prob(_ State, margin float64) float64   { return p.B / (p.B + math.Abs(margin)) }
func (p CesaBianchi) Edges(dst []float64, _ State) []float64 { return append(dst, p.B) }
func (CesaBianchi) NextJump(float64) float64                 { return math.Inf(1) }
func (CesaBianchi) Blind() bool                              { return true }
func (p CesaBianchi) String() string                         { return fmt.Sprintf("cesa-bianchi:%g", p.B) }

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
func (p Exp) String() string                       { return fmt.Sprintf("exp:%g", p.G) }

// Edges marks the scale of the decay, which a quadrature would miss at large G.
func (p Exp) Edges(dst []float64, _ State) []float64 { return append(dst, 8/p.G, 40/p.G) }

// Validate reports a G that is negative or not finite.
func (p Exp) Validate() error {
	return require(nonNegative(p.G), "policy", p, "G must be finite and at least 0")
}

package model

import "math"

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
func (p Random) String() string                       { return "random:" + formatNumber(p.P) }

// Validate reports a P outside [0, 1].
func (p Random) Validate() error {
	return require(0 <= p.P && p.P <= 1, "policy", p, "P must be a probability, from 0 to 1")
}

package model

import (
	"fmt"
	"math"
	"sort"
)

// Block is one part of a [Schedule]. It queries with probability P when
// Lo < |ω| < Hi, from the End of the block before it (or 0) up to its own.
type Block struct {
	End    float64
	Lo, Hi float64 // 0 ≤ Lo ≤ Hi; Hi may be +Inf
	P      float64 // in [0, 1]
}

// Schedule is a band that is constant on each block of time. The last block
// stays in force past its End.
type Schedule struct {
	Blocks []Block // at least one, with increasing ends
}

// At returns the block in force at time t.
func (p Schedule) At(t float64) *Block {
	return &p.Blocks[sort.Search(len(p.Blocks)-1, func(i int) bool { return t < p.Blocks[i].End })]
}

func (p Schedule) Prob(s State, margin float64) float64 {
	b := p.At(s.T)
	return b.P * Band{b.Lo, b.Hi}.Prob(s, margin)
}

func (p Schedule) Edges(dst []float64, s State) []float64 {
	b := p.At(s.T)
	return append(dst, b.Lo, b.Hi)
}

func (p Schedule) NextJump(t float64) float64 {
	if b := p.At(t); b != &p.Blocks[len(p.Blocks)-1] {
		return b.End
	}
	return math.Inf(1)
}

func (p Schedule) Reach(s State) (margin, until float64) {
	if b := p.At(s.T); b.P > 0 && b.Lo < b.Hi {
		margin = b.Hi
	}
	return margin, p.NextJump(s.T)
}

func (Schedule) Blind() bool { return true }

func (p Schedule) String() string {
	if len(p.Blocks) == 1 {
		return "schedule of 1 block"
	}
	return fmt.Sprintf("schedule of %d blocks", len(p.Blocks))
}

// Validate reports an empty schedule, or the first block that is out of order or range.
func (p Schedule) Validate() error {
	start := 0.0
	for i, b := range p.Blocks {
		if !(start < b.End && nonNegative(b.Lo) && b.Lo <= b.Hi && 0 <= b.P && b.P <= 1) {
			return require(false, "policy", p, fmt.Sprintf(
				"block %d is %+v: it needs an End after %g, 0 ≤ Lo ≤ Hi and 0 ≤ P ≤ 1", i+1, b, start))
		}
		start = b.End
	}
	return require(len(p.Blocks) > 0, "policy", p, "needs at least one block")
}

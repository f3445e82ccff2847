package twolayer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/rng"
)

// Cloud is a sample of h ~ N(0, Ω) in order of |f|, over which the formula is averaged.
type Cloud []point

type point struct{ size, mistake float64 } // |f| and P(mistake | h)

// Draw samples n ≥ 1 preactivations.
func (p *Posterior) Draw(ctx context.Context, n int, source *rng.Source) (Cloud, error) {
	cloud, z, h := make(Cloud, n), make([]float64, p.Units()), make([]float64, p.Units())
	for i := range cloud {
		if i%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		source.FillNormal(z)
		p.Colour(h, z)
		f := p.Output(h)
		cloud[i] = point{math.Abs(f), p.mistake(h, f)}
	}
	slices.SortFunc(cloud, func(a, b point) int { return cmp.Compare(a.size, b.size) })
	return cloud, nil
}

// ErrorRate returns E P, the chance of a wrong prediction.
func (c Cloud) ErrorRate() float64 {
	var sum float64
	for _, p := range c {
		sum += p.mistake
	}
	return sum / float64(len(c))
}

// Comparison sets the myopic rule against the rules that query when |f| < κ.
// Costs are per sample.
type Comparison struct {
	MyopicCost    float64 // E min(P, Δ)
	ThresholdCost float64 // at the best κ
	QueryRate     float64 // of the myopic rule
	// Threshold is the κ that queries at the same rate.
	Threshold float64
	// Overlap is the intersection over union of the myopic region and that κ's,
	// in probability. It is NaN if both are empty.
	Overlap float64
}

// Compare returns the comparison at the price Δ ≥ 0.
func (c Cloud) Compare(delta float64) Comparison {
	var myopic, missed float64
	var queried, shared int
	best := delta * float64(len(c))
	for i, p := range slices.Backward(c) {
		myopic += min(p.mistake, delta)
		missed += p.mistake
		best = min(best, delta*float64(i)+missed) // The threshold that queries i samples.
		if p.mistake > delta {
			queried++
		}
	}
	for _, p := range c[:queried] {
		if p.mistake > delta {
			shared++
		}
	}
	n, threshold := float64(len(c)), math.Inf(1)
	if queried == 0 {
		threshold = 0
	} else if queried < len(c) {
		threshold = c[queried].size
	}
	return Comparison{
		MyopicCost: myopic / n, ThresholdCost: max(best, myopic) / n, // They cross only by rounding.
		QueryRate: float64(queried) / n, Threshold: threshold,
		Overlap: float64(shared) / float64(2*queried-shared),
	}
}

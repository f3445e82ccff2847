package twolayer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/rng"
)

// Sample holds draws of h ~ N(0, Ω) in order of |f|, over which the formula is averaged.
type Sample []point

type point struct{ size, mistake float64 } // |f| and P(mistake | h)

// Draw samples n ≥ 1 preactivations.
func (p *Student) Draw(ctx context.Context, n int, source *rng.Source) (Sample, error) {
	sample, z, h := make(Sample, n), make([]float64, p.Units()), make([]float64, p.Units())
	for i := range sample {
		if i%1024 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		source.FillNormal(z)
		alpha := p.Colour(h, z)
		f := p.Output(h)
		sample[i] = point{math.Abs(f), mistake(f, alpha)}
	}
	slices.SortFunc(sample, func(a, b point) int { return cmp.Compare(a.size, b.size) })
	return sample, nil
}

// ErrorRate returns E P, the chance of a wrong prediction.
func (c Sample) ErrorRate() float64 {
	var sum float64
	for _, p := range c {
		sum += p.mistake
	}
	return sum / float64(len(c))
}

// Comparison sets the myopic policy against the rules that query when |f| < κ.
// Costs are per sample.
type Comparison struct {
	MyopicCost    float64 // E min(P, Δ)
	ThresholdCost float64 // at the best κ
	QueryRate     float64 // of the myopic policy
	// Threshold is the κ that queries at the same rate.
	Threshold float64
	// Overlap is the intersection over union of the myopic region and that κ's,
	// in probability. It is NaN if both are empty, or if no κ has that rate because many outputs are equal.
	Overlap float64
}

// Compare returns the comparison at the price Δ ≥ 0.
func (c Sample) Compare(delta float64) Comparison {
	var myopic, missed float64
	var queried, shared int
	best := delta * float64(len(c))
	for i, p := range slices.Backward(c) {
		myopic += min(p.mistake, delta)
		missed += p.mistake
		if c.separates(i) {
			best = min(best, delta*float64(i)+missed)
		}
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
	overlap := math.NaN()
	if c.separates(queried) {
		overlap = float64(shared) / float64(2*queried-shared)
	}
	return Comparison{
		MyopicCost: myopic / n, ThresholdCost: max(best, myopic) / n, // They cross only by rounding.
		QueryRate: float64(queried) / n, Threshold: threshold, Overlap: overlap,
	}
}

// separates reports whether some threshold queries exactly the first i draws. None splits draws of equal |f|.
func (c Sample) separates(i int) bool { return i == 0 || i == len(c) || c[i-1].size < c[i].size }

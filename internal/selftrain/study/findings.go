package study

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/selftrain"
	"github.com/margincheck/margincheck/internal/selftrain/oracle"
)

// noiseScale is c in [selftrain.Noise].
const noiseScale = 0.1

// Findings hold the two theorems against the end of one AnCon run. A mean over no points is NaN.
type Findings struct {
	BayesAccuracy float64
	Silent, Split float64 // shares of points with no vote, and with votes for several classes
	Correlation   float64 // of a point's votes being right, in consecutive epochs

	// Covered is the share of points that voted in every epoch, and rightly with
	// mean chance above 1/2. The next three are means over them.
	Covered         float64
	Error           float64 // the ensemble's, by the true posterior
	IndependentTail float64 // what independent votes would give
	Exceeded        float64 // the share whose error is above the bound of Theorem 3.1

	// N(λ)/N(0) of Theorem 3.2, for a gradient on pseudo labels and on true ones.
	PseudoNoise, TrueNoise NoiseRatios
}

// FindingColumns names the findings that a [Study] averages.
var FindingColumns = []struct {
	Name, Meaning string
	of            func(Findings) float64
}{
	{"no_vote", "points with no vote", func(f Findings) float64 { return f.Silent }},
	{"split_votes", "points with votes for several classes", func(f Findings) float64 { return f.Split }},
	{"vote_correlation", "correlation of consecutive votes (Theorem 3.1 assumes none)", func(f Findings) float64 { return f.Correlation }},
	{"covered", "points that always voted, with a mean chance above 1/2", func(f Findings) float64 { return f.Covered }},
	{"ensemble_error", "on those, the ensemble's error", func(f Findings) float64 { return f.Error }},
	{"independent_tail", "on those, the tail of independent votes", func(f Findings) float64 { return f.IndependentTail }},
	{"bound_exceeded", "of those, the share whose error breaks the bound", func(f Findings) float64 { return f.Exceeded }},
	{"noise_ratio", "N(λ)/N(0) of Theorem 3.2", func(f Findings) float64 { return f.PseudoNoise.Used }},
	{"best_noise_ratio", "the same at the best λ", func(f Findings) float64 { return f.PseudoNoise.Best }},
}

// NoiseRatios are N(λ)/N(0) at the best λ, and at the λ of the run.
type NoiseRatios struct{ Best, Used float64 }

func (t trial) examine(ancon adapted, bayes, optimum selftrain.Weights) *Findings {
	labels, _ := bayes.Classify(t.test.points)
	f := &Findings{BayesAccuracy: agreement(labels, t.test.labels), Correlation: ancon.votes.correlation()}
	f.holdToBound(t, ancon.votes, bayes)
	pseudo, _ := ancon.w.Classify(t.target.points)
	f.PseudoNoise = t.noiseRatios(optimum, ancon.votes, pseudo, pseudo)
	f.TrueNoise = t.noiseRatios(optimum, ancon.votes, pseudo, t.target.labels)
	return f
}

func (f *Findings) holdToBound(t trial, b *ballot, bayes selftrain.Weights) {
	var silent, split, errs, tails, exceeded stats.Moments
	posterior := make([]float64, t.classes)
	for i, votes := range b.votes {
		total := votes.Total()
		silent.Add(numeric.Indicator(total == 0))
		split.Add(numeric.Indicator(int(slices.Max(votes)) < total))
		if total < t.Epochs {
			continue
		}
		bayes.Predict(posterior, t.target.points[i])
		var chances []float64
		for k, count := range votes {
			chances = append(chances, slices.Repeat(posterior[k:k+1], int(count))...)
		}
		bound, err := selftrain.EnsembleBound(total, stat.Mean(chances, nil))
		if err != nil {
			continue // The theorem says nothing of this point.
		}
		errs.Add(1 - posterior[b.winners[i]])
		tails.Add(oracle.Tail(chances, total/2))
		exceeded.Add(numeric.Indicator(1-posterior[b.winners[i]] > bound))
	}
	f.Silent, f.Split, f.Covered = silent.Mean(), split.Mean(), float64(errs.N())/float64(len(b.votes))
	f.Error, f.IndependentTail, f.Exceeded = errs.Mean(), tails.Mean(), exceeded.Mean()
}

// noiseRatios takes aⱼ = (p*ⱼ − one-hot of labelsⱼ) xⱼᵀ and gⱼ = (fⱼ − one-hot of pseudoⱼ) xⱼᵀ.
func (t trial) noiseRatios(optimum selftrain.Weights, b *ballot, pseudo, labels []int) NoiseRatios {
	n, width := len(t.target.points), len(optimum[0])
	a, g := selftrain.Zeros(n, t.classes*width), selftrain.Zeros(n, t.classes*width)
	p, f := make([]float64, t.classes), make([]float64, t.classes)
	for j, x := range t.target.points {
		optimum.Predict(p, x)
		b.votes[j].Ensemble(f, pseudo[j])
		p[labels[j]]--
		f[pseudo[j]]--
		for k := range p {
			floats.ScaleTo(a[j][k*width:][:width], p[k], x)
			floats.ScaleTo(g[j][k*width:][:width], f[k], x)
		}
	}
	noise := selftrain.NewNoise(a, g, min(t.Batch, n), noiseScale)
	_, best := noise.Best()
	return NoiseRatios{best, noise.At(t.Lambda) / noise.At(0)}
}

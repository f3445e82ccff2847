package study

import (
	"math"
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

// Findings compare the two theorems with the end of one AnCon run, by name. A mean over no points is NaN.
// Beside those of [FindingColumns] they hold bayes_accuracy, and the two noise ratios on true labels, after "true_".
type Findings map[string]float64

// FindingColumns names the findings that a [Study] averages.
var FindingColumns = []struct{ Name, Meaning string }{
	{"no_vote", "share of points with no vote"},
	{"split_votes", "share of points with votes for several classes"},
	{"vote_correlation", "correlation of consecutive votes (Theorem 3.1 assumes none)"},
	{"covered", "share of points that always voted, and that Theorem 3.1 covers"},
	{"ensemble_error", "at those, the ensemble's error"},
	{"independent_tail", "at those, the error if the votes were independent"},
	{"bound_exceeded", "share of those whose error breaks the bound"},
	{"noise_ratio", "N(λ)/N(0) of Theorem 3.2"},
	{"best_noise_ratio", "the same at the best λ"},
}

func (t trial) examine(ancon adapted, bayes, optimum selftrain.Weights) Findings {
	labels, _ := bayes.Classify(t.test.points)
	f := t.compareWithBound(ancon.votes, bayes)
	f["bayes_accuracy"], f["vote_correlation"] = agreement(labels, t.test.labels), ancon.votes.correlation()
	pseudo, _ := ancon.w.Classify(t.target.points)
	f["noise_ratio"], f["best_noise_ratio"] = t.noiseRatios(optimum, ancon.votes, pseudo, pseudo)
	f["true_noise_ratio"], f["true_best_noise_ratio"] = t.noiseRatios(optimum, ancon.votes, pseudo, t.target.labels)
	return f
}

// compareWithBound tests Theorem 3.1 at the points that voted in every epoch,
// if the true posterior gives their votes a mean chance above 1/2 of being right.
func (t trial) compareWithBound(h *voteHistory, bayes selftrain.Weights) Findings {
	var silent, split, errs, tails, exceeded stats.Moments
	posterior := make([]float64, t.classes)
	for i, votes := range h.votes {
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
		bound := selftrain.EnsembleBound(total, stat.Mean(chances, nil))
		if math.IsNaN(bound) {
			continue // The theorem says nothing of this point.
		}
		errs.Add(1 - posterior[h.winners[i]])
		tails.Add(oracle.Tail(chances, total/2))
		exceeded.Add(numeric.Indicator(1-posterior[h.winners[i]] > bound))
	}
	return Findings{
		"no_vote": silent.Mean(), "split_votes": split.Mean(), "covered": float64(errs.N()) / float64(len(h.votes)),
		"ensemble_error": errs.Mean(), "independent_tail": tails.Mean(), "bound_exceeded": exceeded.Mean(),
	}
}

// noiseRatios returns N(λ)/N(0) at the λ of the run, and at the best λ.
// It takes aⱼ = (p*ⱼ − one-hot of labelsⱼ) xⱼᵀ and gⱼ = (fⱼ − one-hot of pseudoⱼ) xⱼᵀ.
func (t trial) noiseRatios(optimum selftrain.Weights, h *voteHistory, pseudo, labels []int) (used, best float64) {
	n, width := len(t.target.points), len(optimum[0])
	a, g := selftrain.Zeros(n, t.classes*width), selftrain.Zeros(n, t.classes*width)
	p, f := make([]float64, t.classes), make([]float64, t.classes)
	for j, x := range t.target.points {
		optimum.Predict(p, x)
		h.votes[j].Ensemble(f, pseudo[j])
		p[labels[j]]--
		f[pseudo[j]]--
		for k := range p {
			floats.ScaleTo(a[j][k*width:][:width], p[k], x)
			floats.ScaleTo(g[j][k*width:][:width], f[k], x)
		}
	}
	noise := selftrain.NewNoise(a, g, min(t.Batch, n), noiseScale)
	_, best = noise.Best()
	return noise.At(t.Lambda) / noise.At(0), best
}

package twolayer

import (
	"cmp"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/twolayer"
	"github.com/margincheck/margincheck/internal/twolayer/network"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func ruleClaims() []verify.Claim {
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "twolayer/myopic-cost", Source: paper,
			Statement: "The myopic policy costs E min(P, Δ) a sample, and the best threshold on |f| costs more.",
			Sides:     [2]string{"averages of the formula over h", "what each rule pays on d-dimensional inputs"},
		}, atEachPrice(compareCosts), faithfully, map[string]reading{
			"m 20% short": withTeacherTimes(0.8), "the sign of a linear output": withLinearUnits,
		}),
		claim.New(verify.Claim{
			ID: "twolayer/regions-differ", Source: paper,
			Statement: "At the same query rate, the myopic policy and a threshold on |f| query different samples, " +
				"and where they differ the myopic policy makes the cheaper choice.",
			Sides: [2]string{"the regions of the formula", "mistakes on the d-dimensional inputs in only one of them"},
		}, atEachPrice(compareRegions), faithfully, map[string]reading{"a wrong sign": withTeacherTimes(-1)}),
	}
}

// pricing is a trial at one price. Its outcomes are in order of |f|.
type pricing struct {
	delta    float64
	outcomes []network.Outcome
	myopic   []bool // whether the myopic policy queries each
	formula  twolayer.Comparison
}

func atEachPrice(compare func(*claim.T, pricing)) claim.Test[reading] {
	return func(t *claim.T, read reading) {
		source, samples := rng.New(t.Seed), check.ByTier(t.Env, 40_000, 600_000)
		trained := newTrial(t, shrunk(check.ByTier(t.Env, 200, 500), 1, 1), read, samples, source)
		sample := claim.Must(trained.posterior.Draw(t.Ctx, samples, source))
		slices.SortFunc(trained.outcomes, func(a, b network.Outcome) int {
			return cmp.Compare(math.Abs(a.Output), math.Abs(b.Output))
		})
		for _, delta := range check.ByTier(t.Env, []float64{0.3, 0.45}, []float64{0.1, 0.3, 0.45}) {
			p := pricing{delta: delta, outcomes: trained.outcomes, formula: sample.Compare(delta)}
			for _, o := range p.outcomes {
				p.myopic = append(p.myopic, trained.posterior.Mistake(o.H) > delta)
			}
			compare(t.Under("Δ = %g", delta), p)
		}
	}
}

func (p pricing) paid(o network.Outcome, queried bool) float64 {
	if queried {
		return p.delta
	}
	return numeric.Indicator(o.Wrong)
}

// cheapestCut returns how many samples the best threshold queries. It is chosen in
// hindsight, which favours the threshold.
func (p pricing) cheapestCut() (cut int) {
	var saved, most float64
	for i, o := range p.outcomes {
		if saved += p.paid(o, false) - p.paid(o, true); saved > most {
			cut, most = i+1, saved
		}
	}
	return cut
}

// againstFormula is a mean, with the noise of the formula's own average added. That has
// as many draws and, being of conditional means, no more variance.
func againstFormula(m stats.Moments) check.Sampled {
	s := check.MeanOf(m)
	s.SE *= math.Sqrt2
	return s
}

func compareCosts(t *claim.T, p pricing) {
	var myopic, threshold, extra stats.Moments
	cut := p.cheapestCut()
	for i, o := range p.outcomes {
		a, b := p.paid(o, p.myopic[i]), p.paid(o, i < cut)
		myopic.Add(a)
		threshold.Add(b)
		extra.Add(a - b)
	}
	resolution := 7 / math.Sqrt(float64(len(p.outcomes))) // No standard error exceeds √2/(2√n).
	t.Add(
		againstFormula(myopic).Agrees("myopic cost", p.formula.MyopicCost, resolution),
		againstFormula(threshold).Agrees("cost of the best threshold", p.formula.ThresholdCost, resolution),
		check.MeanOf(extra).Below("myopic cost less the best threshold's", 0))
}

func compareRegions(t *claim.T, p pricing) {
	var shared, onlyMyopic, onlyThreshold stats.Moments
	for i, o := range p.outcomes {
		myopic, threshold := p.myopic[i], math.Abs(o.Output) < p.formula.Threshold
		if myopic || threshold {
			shared.Add(numeric.Indicator(myopic && threshold))
		}
		switch {
		case myopic && !threshold:
			onlyMyopic.Add(numeric.Indicator(!o.Wrong))
		case threshold && !myopic:
			onlyThreshold.Add(numeric.Indicator(o.Wrong))
		}
	}
	// Both sides share κ, so each is a frequency among the samples of the union.
	overlap := againstFormula(shared)
	t.Add(
		overlap.Agrees("intersection over union", p.formula.Overlap, 7/math.Sqrt(float64(shared.N()))),
		check.MeanOf(shared).Below("intersection over union, against equal regions", 1),
		check.MeanOf(onlyMyopic).Below("right answers where only the myopic policy queries", 1-p.delta),
		check.MeanOf(onlyThreshold).Below("mistakes where only the threshold queries", p.delta))
}

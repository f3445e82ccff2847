package twolayer

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/twolayer"
	"github.com/margincheck/margincheck/internal/twolayer/study"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func formulaClaims() []verify.Claim {
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "twolayer/mistake-probability", Source: paper,
			Statement: "Given h, a network errs with probability Φ(−sign(f) mᵀΩ⁻¹h/√(1 − mᵀΩ⁻¹m)), at any K and d.",
			Sides:     [2]string{"the formula in Ω and m", "mistakes of trained networks on d-dimensional inputs"},
		}, frequenciesTest, faithfully, map[string]reading{
			"m 10% short": withTeacherTimes(0.9), "the sign of a linear output": withLinearUnits,
		}),
		claim.New(verify.Claim{
			ID: "twolayer/linear-unit", Source: claim.Derived,
			Statement: "With one linear unit, the two-layer myopic policy is myopic-cost.",
			Sides:     [2]string{"the two-layer formula", "the policy myopic-cost"},
		}, linearUnitTest, faithfully, map[string]reading{
			"m 2% short": withTeacherTimes(0.98), "a wrong sign": withTeacherTimes(-1),
		}),
	}
}

func frequenciesTest(t *claim.T, read reading) {
	trainings := check.ByTier(t.Env,
		[]study.Training{shrunk(30, 1, 1), shrunk(30, 1, -1, 0.5, 2)},
		[]study.Training{
			study.Paper(), shrunk(10, 1, 1), shrunk(100, 1), shrunk(100, 1, -1, 0.5, 2),
			shrunk(100, slices.Repeat([]float64{0.3, -0.3}, 5)...),
		})
	for i, training := range trainings {
		trained := newTrial(t, training, read, check.ByTier(t.Env, 60_000, 600_000), rng.New(t.Seed, uint64(i)))
		for g, surplus := range trained.surpluses() {
			name := fmt.Sprintf("K = %d, d = %d: mistakes less P, in group %d", training.Units(), training.D, g+1)
			// No standard error exceeds 1/(2√n).
			t.Add(check.MeanOf(surplus).Agrees(name, 0, 5/math.Sqrt(float64(surplus.N()))))
		}
	}
}

// surpluses sorts the samples by P into groups, and returns the mistakes less P in
// each. The groups share Σ P(1 − P) equally, so that none rests on a few rare events.
func (t trial) surpluses() (groups [4]stats.Moments) {
	type sample struct{ chance, wrong float64 }
	samples := make([]sample, len(t.outcomes))
	var total, sofar float64
	for i, o := range t.outcomes {
		p := t.posterior.Mistake(o.H)
		samples[i] = sample{p, numeric.Indicator(o.Wrong)}
		total += p * (1 - p)
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.chance, b.chance) })
	g := 0
	for _, s := range samples {
		if sofar += s.chance * (1 - s.chance); sofar*float64(len(groups)) > total*float64(g+1) {
			g = min(g+1, len(groups)-1)
		}
		groups[g].Add(s.wrong - s.chance)
	}
	return groups
}

func linearUnitTest(t *claim.T, read reading) {
	const margins = 50
	source := rng.New(t.Seed)
	var disagreements, queries float64
	states := check.ByTier(t.Env, 400, 20_000)
	for range states {
		// Students on both sides of the teacher, and prices on both sides of ½.
		length, angle := math.Exp(3*source.Normal()), 0.01+(math.Pi-0.02)*source.Float64()
		delta := source.Float64()
		s := model.State{Norm2: length * length, Overlap: length * math.Cos(angle), Perp: length * math.Sin(angle)}
		posterior := claim.Must(twolayer.NewPosterior(read(model.Network{
			Readout: []float64{1}, Activation: model.Linear,
			Gram: [][]float64{{s.Norm2}}, Overlaps: []float64{s.Overlap},
		})))
		for range margins {
			margin := length * source.Normal()
			query := model.MyopicCost(delta, model.Noise{}).Prob(s, margin)
			disagreements += math.Abs(query - numeric.Indicator(posterior.Mistake([]float64{margin}) > delta))
			queries += query
		}
	}
	share := queries / float64(states*margins)
	t.Add(
		check.Close("decisions that differ", disagreements, 0, 0,
			"a draw within rounding of an edge has a chance near 1e-15"),
		check.Close("share of the decisions that query", share, 0.5, 0.4, "both decisions must be tried"))
}

package boundary

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/boundary"
	"github.com/margincheck/margincheck/internal/boundary/oracle"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

const theorem = paper + ", Theorem 3.1; formulas derived here"

// A positivity formula gives the mean of s after k positives among n labels.
type positivity func(p boundary.Population, k, n float64) float64

type biasFunc func(w boundary.Network, score, n float64, truth boundary.Prior) float64

func populationOf(p oracle.Population) boundary.Population {
	return boundary.Population{Prior: boundary.Prior{Positive: p.B1, Negative: p.B0}, Tau: p.Tau}
}

func positivityClaims() []verify.Claim {
	exact, rescaled := boundary.Population.Positivity, boundary.Population.RescaledPositivity
	ignoresTau := func(p boundary.Population, k, n float64) float64 { return p.Prior.Posterior(k, n).Mean() }
	noBias := func(boundary.Network, float64, float64, boundary.Prior) float64 { return 0 }
	inBits := func(p boundary.Prior) float64 { return p.Entropy() / math.Ln2 }
	return []verify.Claim{
		claim.New(verify.Claim{
			ID: "boundary/positivity", Source: theorem,
			Statement: "With negatives undersampled, expected positivity is a ratio of two hypergeometric series.",
			Sides:     [2]string{"the series", "quadrature of the posterior"},
		}, positivityByQuadrature, exact, map[string]positivity{
			"the rescaled approximation is taken as exact": rescaled,
		}),
		claim.New(verify.Claim{
			ID: "boundary/positivity-sampled", Source: theorem,
			Statement: "Given the training labels, true and test positivity both have the mean that the formula gives.",
			Sides:     [2]string{"the series", "simulated labels, with negatives discarded"},
		}, positivityBySimulation, exact, map[string]positivity{
			"undersampling is ignored":                     ignoresTau,
			"the rescaled approximation is taken as exact": rescaled,
		}),
		claim.New(verify.Claim{
			ID: "boundary/score-bias", Source: theorem,
			Statement: "Without undersampling, the score is off by γ(score(ν − 1) + ω − ξν)/(1 + νγ).",
			Sides:     [2]string{"the formula in the score", "quadrature of the posterior, from the counts"},
		}, scoreBias, boundary.Network.Bias, map[string]biasFunc{"the score is taken as calibrated": noBias}),
		claim.New(verify.Claim{
			ID: "boundary/entropy", Source: reconstructed,
			Statement: "The Beta entropy has its digamma form, " +
				"and at a fixed mean it does not always fall with evidence.",
			Sides: [2]string{"the closed form", "quadrature of −ln density"},
		}, entropy, boundary.Prior.Entropy, map[string]func(boundary.Prior) float64{"bits for nats": inBits}),
	}
}

// nearIntegral allows for a ratio of two integrals, and for rounding in terms of this size.
func nearIntegral(name string, got, want, terms float64) verify.Check {
	tolerance := 2*oracle.QuadratureTolerance*math.Abs(want) + 16*0x1p-52*terms
	return check.Close(name, got, want, tolerance, "the error of two integrals, and the rounding of terms that cancel")
}

func positivityByQuadrature(t *claim.T, formula positivity) {
	for _, p := range []oracle.Population{{B1: 1, B0: 3, Tau: 1}, {B1: 1, B0: 3, Tau: 3},
		{B1: 0.5, B0: 0.25, Tau: 10}, {B1: 2, B0: 60, Tau: 100}} {
		for _, labels := range [][2]float64{{0, 0}, {0, 5}, {8, 10}, {10, 10}, {80, 100}, {30, 1000}} {
			k, n := labels[0], labels[1]
			want := claim.Must(p.MeanPositivity(k, n))
			name := fmt.Sprintf("Beta(%g, %g), τ = %g, %g of %g", p.B1, p.B0, p.Tau, k, n)
			t.Add(nearIntegral(name, formula(populationOf(p), k, n), want, want*(n+p.B1+p.B0)))
		}
	}
}

func positivityBySimulation(t *claim.T, formula positivity) {
	n, draws := check.ByTier(t.Env, 3, 10), check.ByTier(t.Env, 100_000, 2_000_000)
	// Ten standard errors of the rarest count, n of n at τ = 1, fit in each resolution.
	trueResolution, testResolution := check.ByTier(t.Env, 0.03, 0.015), check.ByTier(t.Env, 0.075, 0.055)
	for _, tau := range []float64{1, 3} {
		p := oracle.Population{B1: 1, B0: 3, Tau: tau}
		source := rng.New(t.Seed, uint64(tau))
		truth, test := make([]stats.Moments, n+1), make([]stats.Moments, n+1)
		for range draws {
			in := p.Draw(source, n)
			truth[in.Positives].Add(in.S)
			test[in.Positives].Add(numeric.Indicator(in.Label))
		}
		for k := range n + 1 {
			name, want := fmt.Sprintf("τ = %g, %d of %d", tau, k, n), formula(populationOf(p), float64(k), float64(n))
			t.Add(
				check.MeanOf(truth[k]).Agrees(name+": true positivity", want, trueResolution),
				check.MeanOf(test[k]).Agrees(name+": test positivity", want, testResolution))
		}
	}
}

func scoreBias(t *claim.T, bias biasFunc) {
	p := oracle.Population{B1: 1, B0: 3, Tau: 1}
	for _, prior := range []boundary.Prior{{Positive: 1, Negative: 1}, {Positive: 1, Negative: 3},
		{Positive: 7, Negative: 0.5}} {
		for _, labels := range [][2]float64{{2, 2}, {29, 38}, {0, 5}} {
			k, n := labels[0], labels[1]
			want := claim.Must(p.MeanPositivity(k, n))
			network, score := boundary.Network{Prior: prior}, prior.Posterior(k, n).Mean()
			name := fmt.Sprintf("prior (%g, %g), %g of %g", prior.Positive, prior.Negative, k, n)
			t.Add(
				nearIntegral(name, score-bias(network, score, n, populationOf(p).Prior), want, 1),
				check.Close(name+": train positivity", network.TrainPositivity(score, n), k/n, 16*0x1p-52, "rounding"))
		}
	}
}

func entropy(t *claim.T, formula func(boundary.Prior) float64) {
	var got []float64
	for _, ab := range [][2]float64{{0.1, 1.9}, {1, 19}, {10, 190}, {1, 1}, {0.5, 0.5}, {2, 5},
		{40.5, 3.25}, {700, 300}} {
		a, b := ab[0], ab[1]
		want := claim.Must(oracle.BetaEntropy(a, b))
		got = append(got, formula(boundary.Prior{Positive: a, Negative: b}))
		t.Add(nearIntegral(fmt.Sprintf("Beta(%g, %g)", a, b), got[len(got)-1], want, (a+b+1)*math.Log(a+b+2)))
	}
	t.Add(
		check.Below("mean 0.05: a + b = 2 against 20", got[0], got[1], 1e-10, "rounding"),
		check.Below("mean 0.05: a + b = 200 against 20", got[2], got[1], 1e-10, "rounding"))
}

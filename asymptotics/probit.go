package asymptotics

import (
	"math"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// Under probit noise the myopic strip never closes: as θ → 0 its width tends to σ.
// The regret is logarithmic only if the steps shrink as 1/t, which makes tθ² tend to some Θ.

// bayesRate returns the cost of the teacher, who pays for each sample the lesser of Δ and its chance of a mistake.
func bayesRate(delta float64, noise model.Noise) (float64, error) {
	if delta <= noise.Flip || noise.Sigma == 0 {
		return min(delta, noise.Flip), nil
	}
	st, sigma := strip{flips: flips(noise.Flip)}, noise.Sigma
	z := -numeric.NormalQuantile(min((delta-noise.Flip)/st.clean(), 0.5))
	guessed := st.integral(func(a float64) float64 {
		return 2 * sigma * numeric.NormalPDF(a*sigma) * numeric.NormalCDF(-a)
	}, z, z+farthest/math.Hypot(1, sigma))
	return noise.Flip + (delta-noise.Flip)*math.Erf(z*sigma/math.Sqrt2) + st.clean()*guessed, st.err
}

func teachersStrip(p model.Problem, z float64) strip {
	return strip{flips: flips(p.Noise.Flip), rule: p.Rule, z: z, width: p.Noise.Sigma}
}

// hebbUnderProbit needs no schedule: the norm grows as V η t, which anneals the steps.
func hebbUnderProbit(p model.Problem, z float64) (Law, error) {
	st := teachersStrip(p, z)
	v := st.width * st.width * st.push(1, 0)
	return st.rootLaw(st.width * st.scatter(1) / (v * (2*st.pull(1) - v))), st.err
}

// annealed returns the law of Adatron or the logistic rule at the rate n/t.
func annealed(p model.Problem, z, n float64) (Law, error) {
	st := teachersStrip(p, z)
	s, bounded := st.width, model.GainDegree(p.Rule) != 1
	if bounded { // The norm tends to the one with the least loss.
		s = st.keep(rootNear(func(s float64) float64 { return -st.push(s, 0) }, 1))
	}
	norm := s / st.width
	a1, a2 := st.pull(s)/norm, st.width*st.scatter(s)/(2*norm*norm)
	critical := 1 / (2 * a1)
	if st.err == nil && !(n > critical) {
		return Law{}, fail.NoAnswer("no law at ητ = %g: up to the critical %.6g the rate falls too fast, "+
			"so the error falls more slowly than t^(-1/2), and the regret grows faster than ln t", n, critical)
	}
	law := st.rootLaw(2 * n * n * a2 / (n/critical - 1))
	if bounded {
		law.add("threshold", z*s)
	}
	law.add("critical_eta_tau", critical)
	return law, st.err
}

// rootLaw is the law at which tθ² tends to spread.
func (st *strip) rootLaw(spread float64) Law {
	sigma := st.width
	const summary = "The error falls as t^(-1/2), and the regret grows as ln t, though the queries never thin out."
	return Law{summary, []Constant{
		{"z", st.z},
		{"sqrt_t_error", math.Sqrt(spread) / math.Pi},
		{"regret_per_log_t", spread * st.clean() * math.Exp(-st.z*st.z*(1+sigma*sigma)/2) / (2 * math.Pi * sigma)},
		{"error_exponent", -0.5},
		{"regret_exponent", 0},
	}}
}

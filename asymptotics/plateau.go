package asymptotics

import (
	"math"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// plateau returns the law of a problem that stops at a zero of its drift, when it
// queries |a| < z. Were there several, it would take the one with the largest error.
func plateau(p model.Problem, z float64) (Law, error) {
	st := strip{flips: flips(p.Noise.Flip), rule: p.Rule, z: z}
	sigma, scaleFree := p.Noise.Sigma, model.GainDegree(p.Rule) == 1
	var s float64
	// worsening has the sign of the error's drift. A bounded gain takes the norm at which
	// the angle rests; the error then follows that norm, and rises where it shrinks.
	worsening := func(cot float64) float64 {
		st.width = math.Hypot(sigma, math.Hypot(1, sigma)/cot)
		share := math.Pow(cot*st.width, -2)
		if scaleFree {
			return p.Eta*st.scatter(1) - 2*share*st.pull(1)
		}
		s = st.balance(p.Eta, share)
		return p.Decay - p.Eta*math.Pow(st.width, 3)*st.push(s, share)/s
	}
	const nearlyOrthogonal = 0.25
	cot := st.keep(rootNear(worsening, nearlyOrthogonal))
	worsening(cot)

	law := levelsOff(math.Atan2(1, cot))
	if !scaleFree && p.Rate == nil {
		law.add("plateau_q", math.Pow(s/st.width, 2))
	}
	if numeric.Finite(z) {
		// Owen's T(z, width) − T(z, σ), as an integral over an angle, so that nothing cancels.
		wider := (1 + sigma*sigma) / (cot * cot * (st.width + sigma))
		owen := st.integral(func(turn float64) float64 {
			return math.Exp(-math.Pow(z/math.Cos(math.Atan(sigma)+turn), 2)/2) / (2 * math.Pi)
		}, 0, math.Atan2(wider, 1+st.width*sigma))
		law.Summary = "The error levels off, and the regret is linear."
		law.add("regret_rate", 2*st.clean()*owen)
		law.add("regret_exponent", 1)
	}
	return law, st.err
}

func levelsOff(angle float64) Law {
	return Law{"With every label bought, the error levels off.", []Constant{
		{"plateau_error", angle / math.Pi}, {"error_exponent", 0},
	}}
}

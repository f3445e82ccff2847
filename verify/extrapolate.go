package verify

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
)

// intercept is the bias of the runs at d = ∞, from one fit.
type intercept struct {
	stats.Estimate
	systematic float64
}

// fitBias fits bias = a + b/d + … up to this degree in 1/d, and returns a.
func (s series) fitBias(degree int) intercept {
	var x, y, se []float64
	for _, r := range s.rows {
		spread := r.SD
		if r.PredictedSD > spread { // A sample can miss rare events altogether.
			spread = r.PredictedSD
		}
		// Few events are Poisson, not normal. A further z events of error covers that.
		fewEvents := s.z * s.event / float64(s.runs) / float64(r.D)
		x, y = append(x, 1/float64(r.D)), append(y, r.Bias)
		se = append(se, math.Hypot(spread/math.Sqrt(float64(s.runs)), fewEvents)+s.limitError)
	}
	weights := stats.PolynomialWeights(x, se, degree, 0)
	fit := intercept{stats.Combine(weights, y, se), s.limitError}
	for i, w := range weights {
		fit.systematic += math.Abs(w) * s.stepRounding() * x[i]
	}
	return fit
}

// stepRounding bounds d times the part of the bias that is not smooth in 1/d.
// It arises when a policy switches at a fixed time or count, between two steps.
func (s series) stepRounding() float64 {
	counted := s.quantity == model.Queries || s.quantity == model.Cost
	switch {
	case s.onSwitch: // The bias there has another cause, which this must not hide.
		return 0
	case counted && (s.jumps || !s.varies() && s.limit > s.limitError):
		return s.event
	case s.jumps:
		return s.scale
	}
	return 0
}

// checkLimit tests that the mean tends to the limit. Only the longest fit can
// fail, and its truncation error is taken to be its distance from the next
// shorter one. Either of the two can supply the sharpness that a pass needs.
func (s series) checkLimit(order *Order, resolution float64) Check {
	degree := min(len(s.rows)-1, 2)
	long, short := s.fitBias(degree), s.fitBias(degree-1)
	padded := long
	padded.systematic += math.Abs(long.Value - short.Value)
	candidates := []intercept{long, padded}
	if degree == 2 {
		candidates = []intercept{short, long, padded}
	}

	agrees := func(f intercept) bool { return math.Abs(f.Value) <= s.z*f.SE+f.systematic }
	chosen, verdict := padded, Fail
	note := "the runs tend to another value"
	if agrees(padded) {
		verdict = Unresolved
		for _, f := range candidates {
			noise, room := (s.z+evidence.Power)*f.SE, resolution-f.systematic
			if !agrees(f) {
				continue
			}
			chosen, note = f, evidence.RunsAdvice(s.runs, noise, room)
			if room <= 0 {
				note = "larger dimensions would settle it"
			}
			if noise <= room {
				verdict, note = Pass, ""
			}
			break
		}
	}
	order.Extrapolated, order.ExtrapolatedSE = s.limit+chosen.Value, chosen.SE
	return Check{
		Name: s.name("limit"), Got: order.Extrapolated, Want: s.limit, Tolerance: s.z*chosen.SE + chosen.systematic,
		Reason: fmt.Sprintf("%.1f standard errors of the mean extrapolated in 1/d, plus the errors of the fit and the ODE; "+
			"must see a gap of %.2g", s.z, resolution),
		Statistical: true, Verdict: verdict, Note: note,
	}
}

// checkSlope tests that the distance from the limit falls at least as fast as d^(−1/2).
func (s series) checkSlope(order *Order) Check {
	// The distance is c d^(−1/2) (1 + k/d). A k of the size of the largest known
	// bias, that of q at η = 2, tilts the line by the allowance.
	const law, k, z95 = -0.5, 8, 1.96
	var x, y, se []float64
	for _, r := range s.rows {
		x, y = append(x, math.Log(float64(r.D))), append(y, math.Log(r.RMS))
		se = append(se, r.RMSError/r.RMS+1e-9)
	}
	slope := stats.Coefficient(x, y, se, 1, 1)
	order.Slope, order.Low, order.High = slope.Value, slope.Value-z95*slope.SE, slope.Value+z95*slope.SE
	first, last := float64(s.rows[0].D), float64(s.rows[len(s.rows)-1].D)
	allowance := k * (1/first - 1/last) / math.Log(last/first)

	c := Check{
		Name: s.name("slope"), Got: slope.Value, Want: law, Tolerance: s.z*slope.SE + allowance,
		OneSided: true, Statistical: true, Verdict: Unresolved,
		Reason: fmt.Sprintf("%.1f standard errors, plus the tilt from a term %d/d; must see a slope of 0", s.z, k),
	}
	noise, room := (s.z+evidence.Power)*slope.SE, -min(law, slope.Value)-allowance
	switch {
	case slope.Value <= law+c.Tolerance && noise <= room:
		c.Verdict = Pass
	case slope.Value <= law+c.Tolerance:
		c.Note = evidence.RunsAdvice(s.runs, noise, room)
	case slope.Value <= law/2+s.z*slope.SE:
		c.Note = "the distance falls, but more slowly than d^(-1/2) so far; larger dimensions would settle it"
	default:
		c.Verdict, c.Note = Fail, "the distance from the limit does not fall as d^(-1/2)"
	}
	return c
}

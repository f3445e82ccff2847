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

// biases returns 1/d, the bias and its standard error, for each row.
func (s series) biases() (x, y, se []float64) {
	for _, r := range s.rows {
		spread := r.SD
		if r.PredictedSD > spread { // A sample can miss rare events altogether.
			spread = r.PredictedSD
		}
		// Few events are Poisson, not normal. A further z events of error covers that.
		poisson := s.z * s.event / float64(s.runs) / float64(r.D)
		x, y = append(x, 1/float64(r.D)), append(y, r.Bias)
		se = append(se, math.Hypot(spread/math.Sqrt(float64(s.runs)), poisson)+s.limitError)
	}
	return x, y, se
}

// fitBias fits bias = a + b/d + … up to this degree in 1/d, and returns a.
func (s series) fitBias(degree int) intercept {
	x, y, se := s.biases()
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
	first, last := s.rows[0], s.rows[len(s.rows)-1]
	note := fmt.Sprintf("the runs seem to tend to another value: their bias is %.2g at d = %d, and still %.2g at d = %d",
		first.Bias, first.D, last.Bias, last.D)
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

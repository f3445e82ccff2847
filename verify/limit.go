package verify

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/stats"
)

// biases returns 1/d, the bias and its standard error, for each row.
func (s series) biases() (x, y, se []float64) {
	for _, r := range s.rows {
		spread, n := r.SD, float64(r.Runs)
		if r.PredictedSD > spread { // A sample can miss rare events altogether.
			spread = r.PredictedSD
		}
		// A small count is Poisson, not normal. A further z events of error covers its longer tail.
		poisson := s.z * s.Event / n / float64(r.D)
		x, y = append(x, 1/float64(r.D)), append(y, r.Bias)
		se = append(se, math.Hypot(spread/math.Sqrt(n), poisson)+s.roundoff)
	}
	return x, y, se
}

// fitBias fits bias = a + b/d + … up to this degree in 1/d, and returns a.
func (s series) fitBias(degree int) intercept {
	x, y, se := s.biases()
	weights := stats.PolynomialWeights(x, se, degree, 0)
	fit := intercept{stats.Combine(weights, y, se), s.limitError}
	for i, w := range weights {
		fit.systematic += math.Abs(w) * s.Rounding * x[i]
	}
	return fit
}

// checkLimit tests that the mean tends to the limit. Only the longest fit can
// fail, and its truncation error is taken to be its distance from the next
// shorter one. Either of the two can supply the sharpness that a pass needs.
func (s series) checkLimit(order *Order) Check {
	degree := min(len(s.rows)-1, 2)
	long, short := s.fitBias(degree), s.fitBias(degree-1)
	padded := long
	padded.systematic += math.Abs(long.Value - short.Value)
	agrees := func(f intercept) bool { return math.Abs(f.Value) <= s.z*f.SE+f.systematic }
	fit := padded
	switch {
	case !agrees(padded):
	case degree == 2 && agrees(short):
		fit = short
	case agrees(long):
		fit = long
	}

	gap := s.resolution * s.Scale
	c := Check{
		Name: "limit of " + s.label(), Want: s.Limit.Value, Statistical: true, Verdict: Unresolved,
		Reason: fmt.Sprintf("%.1f standard errors of the mean extrapolated in 1/d, "+
			"plus the errors of the fit and the limit; must detect a gap of %.2g", s.z, gap),
	}
	noise, room := (s.z+evidence.Power)*fit.SE, gap-fit.systematic
	switch first, last := s.rows[0], s.last(); {
	case !agrees(fit):
		c.Verdict = Fail
		c.Note = fmt.Sprintf("the runs seem to tend to another value: "+
			"their bias is %.2g at d = %d, and still %.2g at d = %d", first.Bias, first.D, last.Bias, last.D)
	case noise <= room:
		c.Verdict = Pass
	case room <= 0:
		c.Note = "larger dimensions would settle it"
	default:
		c.Note = evidence.RunsAdvice(s.runs, noise, room)
	}
	fit.Value += s.Limit.Value
	s.setExtrapolated(order, fit)
	c.Got, c.Tolerance, order.Reached = fit.Value, order.Tolerance, (noise+fit.systematic)/s.Scale
	return c
}

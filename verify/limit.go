package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/rounding"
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

// fit fits y = a + b x + … up to this degree, and returns the coefficient of this power of x.
func (s series) fit(x, y, se []float64, degree, power int) intercept {
	weights := stats.PolynomialWeights(x, se, degree, power)
	fit := intercept{Estimate: stats.Combine(weights, y, se)}
	if power == 0 {
		fit.systematic = s.limitError
	}
	for i, w := range weights {
		r := s.rows[i]
		fit.systematic += math.Abs(w) * (s.Rounding/float64(r.D) + math.Abs(y[i])*s.displacement(r))
	}
	return fit
}

// displacement is the relative change in a row's time and limit from rounding to whole steps and groups.
// The row's b is assumed to change by as much. That change is not smooth in d, so no fit would remove it.
func (s series) displacement(r Row) float64 {
	if s.Limit == nil || r.Limit == s.Limit.Value {
		return 0
	}
	return math.Abs(r.Limit-s.Limit.Value)/s.Scale + math.Abs(rounding.Time(s.T, r.D)-s.T)/cmp.Or(s.T, 1)
}

// biasAccuracy is the relative numerical error of a predicted bias, at most.
const biasAccuracy = 1e-3

// biasFits returns the bias a at d = ∞ from two fits. The long one is a + b/d + c/d², or a + b/d if there
// are only two rows, and the short one leaves out its last term. If the runs agree with the predicted b,
// then knowsB is set and b is not fitted. If they clearly contradict it, refutesB is set.
func (s series) biasFits() (long, short intercept, knowsB, refutesB bool) {
	x, y, se := s.biases()
	degree := min(len(s.rows)-1, 2)
	if !slices.ContainsFunc(s.rows, func(r Row) bool { return math.IsNaN(r.PredictedBias) }) {
		var squares, rest []float64
		for i, r := range s.rows {
			squares, rest = append(squares, x[i]*x[i]), append(rest, y[i]-r.PredictedBias)
		}
		// What is left of b is tested on its own, so that a wrong b is never taken for a wrong limit.
		excess, b := s.fit(x, rest, se, degree, 1), s.last().PredictedBias*float64(s.last().D)
		gap := math.Abs(excess.Value) - s.z*excess.SE - excess.systematic
		if gap <= 0 {
			long, short = s.fit(squares, rest, se, 1, 0), s.fit(squares, rest, se, 0, 0)
			long.systematic += biasAccuracy * math.Abs(s.last().PredictedBias)
			return long, short, true, false
		}
		// The terms that the fit leaves out could explain a small part of b.
		refutesB = degree == 2 && gap > math.Abs(b)/4+s.Scale/10
	}
	return s.fit(x, y, se, degree, 0), s.fit(x, y, se, degree-1, 0), false, refutesB
}

// checkLimit tests that the mean tends to the limit. Only the longer fit can fail,
// and its truncation error is taken to be its distance from the shorter one. A caveat keeps it from failing.
func (s series) checkLimit(order *Order, caveat string) Check {
	long, short, knowsB, _ := s.biasFits()
	truncation := math.Abs(long.Value - short.Value)
	padded := long
	padded.systematic += truncation
	agrees := func(f intercept) bool { return math.Abs(f.Value) <= s.z*f.SE+f.systematic }
	// A pass rests on the sharpest fit that has a term for each order up to 1/d.
	fit, sharpest := padded, long
	if len(s.rows) > 2 || knowsB {
		sharpest = short
	}
	switch {
	case !agrees(padded):
	case agrees(sharpest):
		fit = sharpest
	case agrees(long):
		fit = long
	}
	// If the short fit disagrees, the long one may replace it only if the runs show its extra term.
	const shown = 2 // standard errors
	unexplained := sharpest == short && !agrees(short) &&
		truncation < shown*math.Sqrt(max(long.SE*long.SE-short.SE*short.SE, 0))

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
	case unexplained:
		c.Note = fmt.Sprintf("the runs seem to miss the limit by %.2g, but a term in 1/d² could explain that; "+
			"more runs would settle it", sharpest.Value)
	case noise <= room:
		c.Verdict = Pass
	case room <= 0 && s.limitError > gap/2:
		c.Note = "the limit's own numerical error is too large for this resolution"
	case room <= 0:
		c.Note = "larger dimensions would settle it"
	default:
		c.Note = evidence.RunsAdvice(s.runs, noise, room)
	}
	fit.Value += s.Limit.Value
	s.setExtrapolated(order, fit)
	c.Got, c.Tolerance, order.Reached = fit.Value, order.Tolerance, (noise+fit.systematic)/s.Scale
	if !knowsB { // Otherwise the theory explains how the bias falls.
		caveat = cmp.Or(s.slowBias(), s.overshoot(fit.Value-s.Limit.Value), caveat)
	}
	if c.Verdict == Fail && caveat != "" {
		c.markUnresolved(cmp.Or(s.Caveat, caveat))
	}
	return c
}

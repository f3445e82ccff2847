package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

const (
	// minDim is the least dimension at which a mean is limit + b/d + c/d² to good accuracy.
	minDim = 32
	// minRuns is the least number of runs from which a spread can be judged.
	minRuns = 20
)

// series is one quantity at one time, over the dimensions of a study.
type series struct {
	t        float64
	quantity model.Quantity
	rows     []Row
	runs     int
	z        float64 // the tolerance, in standard errors

	limit      float64
	limitError float64 // of the ODE, and of rounding
	scale      float64 // what the resolution is a fraction of
	event      float64 // d times the change from one counted sample; 0 for m, q and the error
	learns     bool    // the limit has bought labels
	jumps      bool    // the policy, the rule or the rate has jumped, at a time or in the state
	onSwitch   bool    // the runs lie on both sides of a jump in the state
}

func newSeries(p model.Problem, q model.Quantity, predicted prediction, t float64) series {
	i := predicted.index(t)
	point := predicted.Points[i]
	s := series{t: t, quantity: q, limit: point.Get(q), scale: point.Get(q)}
	switch q {
	case model.Overlap: // m may pass through 0.
		s.scale = math.Sqrt(point.Norm2)
	case model.Queries, model.Mistakes:
		s.event = 1
	case model.Cost:
		s.event = max(1, p.Delta)
	}
	s.scale = max(s.scale, s.event*min(t, 1)/10) // A count may be too rare to have a relative error.
	s.limitError = predicted.Errors[i].Get(q) + 1e-11*s.scale
	s.learns, s.jumps = point.Queries > 0, jumpsBefore(p, point)
	return s
}

func (s series) name(what string) string {
	return fmt.Sprintf("%s of %s at t = %g", what, s.quantity, s.t)
}

// judge returns the series' line of the summary, and the checks behind its
// verdict. A doubt says why a gap from the limit would prove nothing.
func (s series) judge(resolution float64, doubt string) (Order, []Check) {
	nan := math.NaN()
	order := Order{
		T: s.t, Quantity: s.quantity, Limit: s.limit,
		Slope: nan, Low: nan, High: nan, Extrapolated: nan, ExtrapolatedSE: nan,
	}
	checks := s.checks(&order, resolution, doubt)
	order.Verdict = Overall(checks)
	if i := slices.IndexFunc(checks, func(c Check) bool { return c.Verdict == order.Verdict }); order.Verdict != Pass {
		order.Note = checks[i].Note
	}
	return order, checks
}

func (s series) checks(order *Order, resolution float64, doubt string) []Check {
	whole := Check{Name: s.name("limit"), Got: s.rows[len(s.rows)-1].Mean, Want: s.limit, Tolerance: math.NaN()}
	if slices.ContainsFunc(s.rows, func(r Row) bool { return !numeric.Finite(r.RMS) }) {
		whole.Got, whole.Verdict, whole.Note = math.NaN(), Fail, "a value is not finite"
		return []Check{whole}
	}
	order.Exact = s.exact()
	s.rows = s.judgedRows()

	var checks []Check
	switch {
	case order.Exact:
		order.Extrapolated, order.ExtrapolatedSE = s.limit, 0
		whole.Got, whole.Tolerance = s.limit+s.rows[len(s.rows)-1].Bias, s.limitError
		whole.Verdict, whole.Reason = Pass, "every run equals the limit, to the error of the ODE"
		checks = append(checks, whole)
	case s.runs >= 2:
		limit := s.checkLimit(order, resolution*s.scale)
		if why := cmp.Or(s.slowBias(), doubt); limit.Verdict == Fail && why != "" && !s.onSwitch {
			limit.excuse(why)
		}
		if checks = append(checks, limit); s.varies() || s.sparse() {
			checks = append(checks, s.checkSlope(order))
		}
		for i, c := range checks {
			if s.onSwitch && c.Verdict == Fail {
				checks[i].excuse(onSwitchNote)
			}
		}
	}

	// The estimates above are still worth showing, but they cannot carry a verdict.
	switch {
	case s.runs < minRuns:
		whole.excuse(fmt.Sprintf("too few runs: %d are the least, and about 1000 would settle most studies", minRuns))
	case s.rows[0].D < minDim && !order.Exact:
		whole.excuse(fmt.Sprintf("two dimensions of at least %d would settle it", minDim))
	default:
		return checks
	}
	return []Check{whole}
}

// exact reports whether every run equals the limit.
func (s series) exact() bool {
	return !slices.ContainsFunc(s.rows, func(r Row) bool { return r.RMS > s.limitError })
}

// judgedRows leaves out the dimensions below minDim, if two others remain.
func (s series) judgedRows() []Row {
	if large := slices.DeleteFunc(slices.Clone(s.rows), func(r Row) bool { return r.D < minDim }); len(large) >= 2 {
		return large
	}
	return s.rows
}

// varies reports whether the runs differ enough for their distance from the
// limit to have a law. A count that seldom moves by one event does not.
func (s series) varies() bool {
	return !slices.ContainsFunc(s.rows, func(r Row) bool {
		return r.SD <= s.limitError || r.SD*float64(r.D) < s.event/2
	})
}

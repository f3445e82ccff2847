package verify

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/stats"
)

const (
	// minDim is the least dimension at which a mean is limit + b/d + c/d² to good accuracy.
	minDim = 32
	// minRuns is the least number of runs from which a spread can be judged.
	minRuns = 20
)

// series is a [Series] with its rows and the levels of its tests.
type series struct {
	Series
	shown []Row // for every dimension, in increasing order
	rows  []Row // those that are judged

	runs       int     // the fewest in a judged row
	z          float64 // the tolerance, in standard errors
	resolution float64
	roundoff   float64 // differences below this are rounding errors
	limitError float64 // that of the prediction, plus the roundoff
}

func newSeries(given Series, resolution, alpha float64) series {
	s := series{Series: given, resolution: resolution, runs: math.MaxInt}
	for _, sample := range given.Samples {
		s.shown = append(s.shown, given.row(sample))
	}
	slices.SortFunc(s.shown, func(a, b Row) int { return a.D - b.D })
	s.rows = s.shown
	for _, unfit := range []func(Row) bool{
		func(r Row) bool { return r.D < minDim },
		func(r Row) bool { return r.Runs < minRuns },
	} {
		if kept := slices.DeleteFunc(slices.Clone(s.rows), unfit); len(kept) >= s.dimsNeeded() {
			s.rows = kept
		}
	}
	spread := math.Inf(1)
	for _, r := range s.rows {
		s.runs, spread = min(s.runs, r.Runs), min(spread, r.SD*math.Sqrt(float64(r.D)))
	}
	if s.Limit != nil {
		s.limitError = s.Limit.Error
	}
	s.Scale = s.scale(s.last().Mean, spread)
	s.z, s.roundoff = stats.Critical(alpha, s.runs), 1e-11*s.Scale
	s.limitError += s.roundoff
	// A count that should have events, and is the same in every run, is its limit rounded to a whole number.
	if slices.ContainsFunc(s.rows, func(r Row) bool { return r.Limit*float64(r.D) >= s.Event && !s.variesAt(r) }) {
		s.Rounding = max(s.Rounding, s.Event)
	}
	return s
}

// scale returns Scale or its default, given the mean and √d times the standard deviation.
func (s Series) scale(mean, sigma float64) float64 {
	size := cmp.Or(s.Limit, &Prediction{Value: mean}).Value
	return cmp.Or(s.Scale, max(math.Abs(cmp.Or(size, sigma)), math.Abs(mean)/10, sigma/10), 1)
}

func (s Series) row(sample Sample) Row {
	m, d, nan := sample.Runs, float64(sample.D), math.NaN()
	limit := cmp.Or(sample.Limit, s.Limit, &Prediction{Value: nan})
	row := Row{
		Name: s.Name, T: s.T, D: sample.D, Runs: m.N(), Limit: limit.Value,
		Mean: m.Mean(), SE: m.SE(), Bias: m.Mean() - limit.Value, SD: m.SD(), RMS: m.RMS(limit.Value),
		PredictedSD: *cmp.Or(limit.Spread, &nan) / math.Sqrt(d), PredictedBias: *cmp.Or(limit.Bias, &nan) / d,
	}
	if row.SD != 0 {
		row.SDError, row.RMSError = row.SD*m.LogSDError(), row.RMS*m.LogRMSError(limit.Value)
	}
	return row
}

func (s series) last() Row { return s.rows[len(s.rows)-1] }

func (s series) dimsNeeded() int {
	if s.Limit == nil {
		return 3
	}
	return 2
}

// warnings name the dimensions that play no part in the verdict.
func (s series) warnings() (warnings []string) {
	for _, r := range s.shown {
		switch {
		case r.D < minDim:
			warnings = append(warnings,
				fmt.Sprintf("dimensions below %d are shown but not judged: the expansion in 1/d is poor there", minDim))
		case r.Runs < minRuns && s.runs >= minRuns:
			warnings = append(warnings, fmt.Sprintf("d = %d is not judged: it has under %d runs", r.D, minRuns))
		}
	}
	if s.Limit != nil && s.runs >= minRuns && s.rows[0].D >= minDim && s.varies() &&
		s.Caveat+s.largeCorrection() == "" {
		if _, _, _, refuted := s.biasFits(); refuted {
			warnings = append(warnings, "the bias of "+s.label()+" is not the predicted one, so it is fitted instead")
		}
	}
	return warnings
}

// judge returns the series' line of the summary, and the checks behind its verdict.
// The caveat says why no mean at this time can be extrapolated, if none can.
func (s series) judge(caveat string) (Order, []Check) {
	nan := math.NaN()
	order := Order{
		Name: s.Name, T: s.T, Limit: cmp.Or(s.Limit, &Prediction{Value: nan}).Value,
		Slope: nan, Low: nan, High: nan, Tolerance: nan, Reached: nan,
	}
	s.setExtrapolated(&order, intercept{stats.Estimate{Value: nan, SE: nan}, nan})
	checks := s.checks(&order, caveat)
	for i, c := range checks {
		if c.Verdict == Fail && numeric.Finite(c.Got) {
			if why := cmp.Or(s.Caveat, s.stillClosing()); why != "" {
				checks[i].markUnresolved(why)
			}
		}
		if math.IsInf(checks[i].Tolerance, 1) && s.Limit != nil { // No error would have failed it.
			order.Reached = nan
		}
	}
	order.Verdict = Overall(checks)
	if i := slices.IndexFunc(checks, func(c Check) bool { return c.Verdict == order.Verdict }); i >= 0 {
		order.Note = checks[i].Note
	}
	return order, checks
}

func (s series) checks(order *Order, caveat string) []Check {
	last := s.last()
	whole := Check{Name: "limit of " + s.label(), Got: last.Mean, Want: last.Mean, Tolerance: math.NaN()}
	if s.Limit != nil {
		whole.Want = s.Limit.Value
	}
	if slices.ContainsFunc(s.shown, func(r Row) bool {
		return !numeric.Finite(r.Mean) || s.Limit != nil && !numeric.Finite(r.RMS)
	}) {
		whole.Got, whole.Verdict, whole.Note = math.NaN(), Fail, "a value is not finite"
		return []Check{whole}
	}

	var checks []Check
	switch order.Exact = s.exact(); {
	case order.Exact:
		s.setExtrapolated(order, intercept{stats.Estimate{Value: s.Limit.Value}, s.limitError})
		order.Reached = 0
		whole.Got, whole.Tolerance = s.Limit.Value+last.Bias, s.limitError
		whole.Verdict, whole.Reason = Pass, "every run equals the limit, to the error of the limit"
		checks = append(checks, whole)
	case s.runs < 2 || len(s.rows) < s.dimsNeeded():
	case s.Limit == nil && s.Caveat != "":
		whole.markUnresolved(s.Caveat)
		checks = append(checks, whole)
	case s.Limit == nil:
		checks = append(checks, s.checkExtrapolation(order))
	default:
		checks = append(checks, s.checkLimit(order, caveat))
		if s.varies() || s.sparse() {
			if slope := s.checkSlope(order); !s.MeanOnly {
				checks = append(checks, slope)
			}
		}
	}

	// The estimates above are still worth showing, but they cannot carry a verdict.
	switch {
	case s.runs < minRuns:
		whole.markUnresolved(fmt.Sprintf("too few runs: a verdict takes at least %d at each dimension, "+
			"and about %d would settle it", minRuns, s.runsNeeded(*order)))
	case !order.Exact && (s.rows[0].D < minDim || len(s.rows) < s.dimsNeeded()):
		whole.markUnresolved(fmt.Sprintf("%d dimensions of at least %d would settle it", s.dimsNeeded(), minDim))
	default:
		return checks
	}
	order.Reached = math.NaN()
	return []Check{whole}
}

// runsNeeded is a rough number of runs for a pass, from fewer than a verdict takes.
func (s series) runsNeeded(o Order) int {
	const least, usual, standardErrors = 100, 1000, 8
	if !numeric.Finite(o.ExtrapolatedSE) {
		return usual
	}
	needed := float64(s.runs) * math.Pow(standardErrors*o.ExtrapolatedSE/(s.resolution*s.Scale), 2)
	return least * int(min(1+needed/least, 1e7))
}

// intercept is a value at d = ∞, from one fit.
type intercept struct {
	stats.Estimate
	systematic float64 // the error that more runs would not shrink
}

func (s series) setExtrapolated(o *Order, fit intercept) {
	half := stats.Critical(0.05, max(s.runs, 2))*fit.SE + fit.systematic
	o.Extrapolated, o.ExtrapolatedSE, o.FitError = fit.Value, fit.SE, fit.systematic
	o.ExtrapolatedLow, o.ExtrapolatedHigh = fit.Value-half, fit.Value+half
	o.Tolerance = s.z*fit.SE + fit.systematic
}

// exact reports whether every run equals the limit, to an error that is within the resolution.
func (s series) exact() bool {
	return s.Limit != nil && s.limitError <= s.resolution*s.Scale &&
		!slices.ContainsFunc(s.shown, func(r Row) bool { return r.RMS > s.limitError })
}

// varies reports whether the runs differ enough for their spread to follow a
// law in d. A count that seldom moves by one event does not.
func (s series) varies() bool {
	return !slices.ContainsFunc(s.rows, func(r Row) bool { return !s.variesAt(r) })
}

func (s series) variesAt(r Row) bool { return r.SD > s.roundoff && r.SD*float64(r.D) >= s.Event/2 }

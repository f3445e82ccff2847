package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/sim"
)

// Study is the result of [Judge] and of [Converge]. A number that does not exist is NaN.
type Study struct {
	Rows     []Row   // by series, then by dimension
	Orders   []Order // one for each series; from [Converge], by time and then by quantity
	Checks   []Check
	Verdict  Verdict
	Plans    []sim.Plan // from [Converge]: for each dimension that ran, in increasing order
	Warnings []string
}

// Row compares the runs at one dimension with the limit, for one quantity and time.
type Row struct {
	Name    string
	T       float64 // as asked for; [Converge] takes the values at round(T·D)/D
	D, Runs int

	Limit    float64 // with a spectrum, for the groups as they round at this D
	Mean, SE float64
	Bias     float64 // Mean − Limit
	SD, RMS  float64 // the standard deviation of a run, and its root-mean-square distance from the limit

	SDError, RMSError          float64 // the standard errors of SD and RMS
	PredictedSD, PredictedBias float64
}

// Order sums up one quantity at one time, over the dimensions.
type Order struct {
	Name string
	T    float64
	// Exact means that every run equals the limit.
	Exact bool
	// Slope is that of ln RMS against ln d or, with no limit, of ln SD. Its 95% interval
	// runs from Low to High. They are NaN if the quantity is exact or nearly never varies.
	Slope, Low, High float64

	Limit float64
	// Extrapolated is the mean of the runs at d = ∞. Its 95% interval allows for
	// its standard error, and for FitError, which more runs would not shrink.
	Extrapolated, ExtrapolatedSE, FitError float64
	ExtrapolatedLow, ExtrapolatedHigh      float64
	// Tolerance is the distance from Extrapolated within which a limit agrees with the runs.
	Tolerance float64
	// Reached is the least error in the limit that would have been detected, over the scale
	// of the series. With no limit, it is half the width of the 95% interval, over the scale.
	Reached float64

	Verdict Verdict
	Note    string // why the verdict is not a pass
}

// Reached returns the largest Reached of the orders, which is NaN if any is.
func (s Study) Reached() (reached float64) {
	for _, o := range s.Orders {
		reached = max(reached, o.Reached)
	}
	return reached
}

// Summary gives the verdict, and how sharp the study was, as in "pass: an error of 0.6% would have been detected".
func (s Study) Summary() string {
	percent := 100 * s.Reached()
	unit := math.Pow(10, math.Floor(math.Log10(percent))-1)
	percent = math.Ceil(percent/unit) * unit // Two digits, which claim no more than was reached.
	switch {
	case s.Verdict == Fail || math.IsNaN(s.Reached()):
		return string(s.Verdict)
	case s.Reached() < 1e-8:
		return fmt.Sprintf("%s: the runs do not differ from their limit", s.Verdict)
	case s.Extrapolated():
		return fmt.Sprintf("%s: the limits are extrapolated, to within %.3g%%", s.Verdict, percent)
	}
	return fmt.Sprintf("%s: an error of %.3g%% would have been detected", s.Verdict, percent)
}

// Dims returns the dimensions of the rows, in increasing order.
func (s Study) Dims() (dims []int) {
	for _, r := range s.Rows {
		dims = append(dims, r.D)
	}
	return slices.Compact(slices.Sorted(slices.Values(dims)))
}

// Order returns the last order with this name, which from [Converge] is at the last time, or the zero Order.
func (s Study) Order(name string) Order {
	for _, o := range slices.Backward(s.Orders) {
		if o.Name == name {
			return o
		}
	}
	return Order{}
}

// RowsOf returns the rows with this name.
func (s Study) RowsOf(name string) []Row {
	return slices.DeleteFunc(slices.Clone(s.Rows), func(r Row) bool { return r.Name != name })
}

// Extrapolated reports whether the runs had no predicted limit to be compared with.
func (s Study) Extrapolated() bool {
	return len(s.Orders) > 0 && !slices.ContainsFunc(s.Orders, func(o Order) bool { return !math.IsNaN(o.Limit) })
}

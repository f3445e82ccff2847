package laws

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/verify"
)

// Agreement says whether the sides of a study agree.
type Agreement string

// The kinds of agreement, of which the first that applies is the study's.
const (
	Differ     Agreement = "differ"     // SGD is off the ODE over the same times
	TooEarly   Agreement = "early"      // the ODE has not reached the law
	Unresolved Agreement = "unresolved" // the ODE is missing, or the runs are too few to tell
	Agree      Agreement = "agree"      // the ODE has reached the law, and any runs follow the ODE
)

// Resolution is the relative error that SGD must be able to detect in some constant, for the sides to agree.
const Resolution = 0.1

// Judge sets the SGD of each row, from its runs and the ODE over the same times.
func (s *Study) Judge() error {
	var all []verify.Series
	var judged []*Row
	for i := range s.Rows {
		row, nan := &s.Rows[i], math.NaN()
		row.SGD = verify.Order{Extrapolated: nan, ExtrapolatedSE: nan, Slope: nan}
		series := verify.Series{Name: row.Name, Limit: &verify.Prediction{Value: row.Window}, MeanOnly: true}
		if row.Exponent {
			series.Scale = 1
		}
		for k, runs := range row.ByDim {
			if runs.N() > 0 && numeric.Finite(runs.Mean()) {
				series.Samples = append(series.Samples, verify.Sample{D: s.Ensembles[k].D, Runs: runs})
				row.SGD.Extrapolated, row.SGD.ExtrapolatedSE = runs.Mean(), runs.SE()
			}
		}
		if len(series.Samples) >= 2 && numeric.Finite(row.Window) {
			all, judged = append(all, series), append(judged, row)
		}
	}
	if len(all) == 0 {
		return nil
	}
	study, err := verify.Judge(all, Resolution, 0)
	for i, order := range study.Orders {
		judged[i].SGD = order
	}
	return err
}

// Agreement sums up the study.
func (s Study) Agreement() Agreement {
	differs := func(row Row) bool { return row.SGD.Verdict == verify.Fail }
	confirmed := func(row Row) bool { return row.SGD.Verdict == verify.Pass && !row.Exponent }
	switch {
	case slices.ContainsFunc(s.Rows, differs):
		return Differ
	case len(s.Early()) > 0:
		return TooEarly
	case s.LimitErr != nil || len(s.Ensembles) > 0 && !slices.ContainsFunc(s.Rows, confirmed):
		return Unresolved
	}
	return Agree
}

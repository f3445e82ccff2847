package validation

import (
	"fmt"
	"math"
)

// Answer says what a policy's objective is, and how it ranks.
func (l League) Answer(r *Result) string {
	if math.IsNaN(r.Value) {
		return "It has no rank, since its runs show no limit."
	}
	if r.Rank == 0 {
		return "It has no rank, since it overspends."
	}
	value := fmt.Sprintf("Its %s of %.5g", l.Task.Objective, r.Value)
	if r.Extrapolated() {
		value = fmt.Sprintf("Its %s of %.4g (extrapolated in d; 95%% interval %.4g to %.4g)",
			l.Task.Objective, r.Value, r.Low, r.High)
	}
	if l.Best == nil {
		return value + " has no rival to be compared with."
	}
	ranked := 0
	for _, row := range l.Ranking {
		ranked = max(ranked, row.Rank)
	}
	return fmt.Sprintf("%s %s %s, %.5g. It ranks %d of %d.",
		value, comparison(r.Gap), l.BestName(), l.Best.Value, r.Rank, ranked)
}

// comparison puts a gap into words, with three digits or as many as its whole part has.
func comparison(gap float64) string {
	switch {
	case gap == 0:
		return "equals"
	case gap < 0:
		return fmt.Sprintf("is %.3g%% below", -100*gap)
	case gap < 1:
		return fmt.Sprintf("is %.3g%% above", 100*gap)
	case gap < 1e4:
		return fmt.Sprintf("is %.0f%% above", 100*gap)
	}
	return "is far above"
}

package validation

import (
	"cmp"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/study/extrapolation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
)

// tie is the relative difference below which two values rank alike. It is the
// accuracy to which package control vouches for its optimum.
const tie = 1e-5

// rounding is the difference from this value of the objective that means nothing.
func (l League) rounding(value float64) float64 {
	if l.Task.Objective == control.Cost {
		return tie*value + 1e-10*l.Task.Horizon
	}
	// Each side may miss the budget by its slack. The error goes roughly as
	// exp(−cQ), so its elasticity in Q is about its own logarithm.
	elasticity := 1 - math.Log(value+1e-300)
	return value * (tie + 2*elasticity*budgetSlack/l.Task.Budget)
}

// Value returns a policy's objective, or NaN if it shows no limit.
func (l League) Value(r Result) float64 { return l.Task.Value(r.Final) }

// objective returns the quantity that the league is ranked by.
func (l League) objective() model.Quantity {
	if l.Task.Objective == control.Error {
		return model.Error
	}
	return model.Cost
}

// Interval returns the 95% interval of an extrapolated objective, and NaN for that of an ODE.
func (l League) Interval(r Result) (low, high float64) {
	if !r.HasMemory() || math.IsNaN(l.Value(r)) {
		return math.NaN(), math.NaN()
	}
	return r.Studies[0].Extrapolation.Of(l.objective()).Interval(extrapolation.Z95)
}

// least returns the least that a quantity's limit can be, for a verdict.
func (r Result) least(q model.Quantity) float64 {
	if !r.HasMemory() {
		return r.Final.Get(q)
	}
	runs := r.Studies[0].Extrapolation
	low, _ := runs.Of(q).Interval(runs.Z)
	return min(low, r.Final.Get(q))
}

// Overspends reports whether a policy buys more labels than the budget allows.
func (l League) Overspends(r Result) bool {
	return overspend(l.Task, model.Point{Queries: r.least(model.Queries)}) > 0
}

// ranked reports whether a policy has a limit, and keeps to any budget.
func (l League) ranked(r Result) bool {
	return !math.IsNaN(l.Value(r)) && !l.Overspends(r)
}

// Gap returns a policy's value over the best one, less 1. It is NaN for one that is not ranked.
func (l League) Gap(r Result) float64 {
	switch value := l.Value(r); {
	case !l.ranked(r):
		return math.NaN()
	case math.Abs(value-l.Ranking.Best.Value) <= l.rounding(value):
		return 0
	}
	return l.Value(r)/l.Ranking.Best.Value - 1
}

// Noisy reports whether the labels are, so that even a perfect student pays.
func (l League) Noisy() bool { return l.Task.Problem.Noise != model.Noise{} }

// BayesRate returns the least cost per unit of time that the noise allows.
func (l League) BayesRate() float64 {
	return theory.BayesRate(l.Task.Problem.Delta, l.Task.Problem.Noise)
}

// Regret returns the cost up to a point, less that at the Bayes rate.
func (l League) Regret(at model.Point) float64 { return at.Cost - at.T*l.BayesRate() }

// Standing is one row of the ranking: the optimum, a tuned family or a policy.
type Standing struct {
	Rank   int // the number of the row, from 1, or 0 for a policy that is not ranked
	Final  model.Point
	Gap    float64
	Family control.Result // unless it is a policy
	Index  int            // among the league's results, or −1
}

// Standings returns the ranking, best first. A policy goes ahead of a family that
// it ties with, but not of the optimum. Those not ranked come last.
func (l League) Standings() (rows []Standing) {
	best, families := l.Ranking.Best, l.Ranking.Families
	if best.Family == control.Optimum {
		families = slices.Concat([]control.Result{best}, families)
	}
	for _, family := range families {
		gap := family.Value/best.Value - 1
		if math.Abs(family.Value-best.Value) <= 1e-9*best.Value {
			gap = 0
		}
		rows = append(rows, Standing{Final: family.Final, Gap: gap, Family: family, Index: -1})
	}
	for i, r := range l.Results {
		rows = append(rows, Standing{Final: r.Final, Gap: l.Gap(r), Index: i})
	}
	key := func(s Standing) float64 {
		switch value := l.Task.Value(s.Final); {
		case s.Family.Family == control.Optimum && l.Ranking.certificate():
			return value - 2*l.rounding(value)
		case s.Family.Family == control.Optimum:
			return math.Inf(-1)
		case s.Index < 0:
			return s.Family.Value
		case l.ranked(l.Results[s.Index]):
			return value - l.rounding(value)
		}
		return math.Inf(1)
	}
	slices.SortStableFunc(rows, func(a, b Standing) int { return cmp.Compare(key(a), key(b)) })
	for i, row := range rows {
		if !math.IsInf(key(row), 1) {
			rows[i].Rank = i + 1
		}
	}
	return rows
}

// Rank returns the row of the result with this index, or 0, and the number of rows that have a rank.
func (l League) Rank(index int) (rank, of int) {
	for _, row := range l.Standings() {
		if of = max(of, row.Rank); row.Index == index {
			rank = row.Rank
		}
	}
	return rank, of
}

package validation

import (
	"github.com/margincheck/margincheck/internal/policy/wellformed"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// League holds all that was found. A number that does not exist is NaN.
type League struct {
	Task     control.Task // with the budget filled in
	Learner  string       // the values that the learner of the Task and the rivals was tuned to, if any
	Policies []*Result    // in the order of the entries
	Ranking  []*Result    // the policies and their rivals, best first, and then those without a rank

	// Best is what gaps are measured from, or nil. Global says that no policy beats
	// it by more than 0.2%, and Lower is a cost that no policy beats at all.
	Best   *Result
	Global bool
	Lower  float64

	BayesRate float64        // the least cost per unit of time that the noise allows
	Verdict   verify.Verdict // the worst of the policies'
	Warnings  []string
}

// Result is one row of a ranking: a policy that was entered, or a rival.
type Result struct {
	Name    string // for tables and legends
	Policy  string // with one value for each parameter
	Learner string // the values that its learner was tuned to, if any
	Problem model.Problem
	// Families names the family of a rival, or several if their best policies are the same.
	Families []control.Family

	// Final is the limit at the horizon, and Value its objective. If that is
	// extrapolated, its 95% interval runs from Low to High.
	Final            model.Point
	Value, Low, High float64
	Regret           float64 // the cost, less that at the Bayes rate
	Gap              float64 // Value over the best one, less 1
	Rank             int     // from 1, or 0 for a policy that has no limit or overspends
	// BestRank and WorstRank are the ranks that its interval, or its numerical error, leaves open.
	BestRank, WorstRank int
	// Path leads to Final or, without an ODE, is the mean of runs at PathD. Of the rivals only the best has one.
	Path  []Step
	PathD int

	// The rest is only for a policy that was entered.
	Given   string
	Label   string // the name that the user gave it, if any
	Tuning  Tuning
	Studies []Study // the Gaussian one first
	Late    Late
	Checks  []Check
	Verdict verify.Verdict // the worst of the checks

	promises   []wellformed.Finding
	tolerance  model.Point // how far the limit may lie from the true one, for a verdict
	setsBudget bool        // its own query rate is the budget
	warnings   []string
}

// Extrapolated reports whether the policy has no ODE, so that its limit is extrapolated in d.
func (r *Result) Extrapolated() bool { return r.Problem.Adaptive != nil }

// FullName returns the policy with its parameters, and with those of its learner if that was tuned.
func (r *Result) FullName() string { return withLearner(r.Policy, r.Learner) }

// Rival reports whether the policy was not entered by the user.
func (r *Result) Rival() bool { return r.Families != nil }

// QueryRate returns the share of the labels that the policy buys.
func (r *Result) QueryRate() float64 { return r.Final.Queries / r.Final.T }

// BestName says what gaps are measured from.
func (l League) BestName() string {
	switch {
	case l.Global && l.Learner != "":
		return "the optimum for " + l.Learner
	case l.Global:
		return "the global optimum"
	case l.Task.Problem.Network != nil:
		return "the best policy found"
	}
	return "the best rival found"
}

// Growing names the quantity whose growth is described: the regret, which without noise is the cost.
func (l League) Growing() string {
	if l.BayesRate > 0 {
		return "regret"
	}
	return "cost"
}

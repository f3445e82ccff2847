package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// league lays out a validation of one policy or several.
type league struct{ validation.League }

func (l league) single() bool { return len(l.Policies) == 1 }

// name is what tables and figures call a row.
func (l league) name(r *validation.Result) string {
	if l.single() && !r.Rival() && r.Label == "" {
		return "this policy"
	}
	return r.Name
}

// Validation shows one policy with its ranking and its checks, or several in one ranked table.
func Validation(v validation.League) *Result {
	l := league{v}
	r := &Result{Warnings: l.Warnings, Verdict: l.Verdict}
	r.Heading, r.Rows = l.title()+": "+l.setting(), l.ranking(l.Ranking)
	r.Aside, r.View = l.Summary(), []report.Table{r.Rows}
	r.Figure = func() (chart.Figure, error) { return l.figure(r.Heading), nil }
	l.setFields(&r.Report)
	if policy := l.Policies[0]; l.single() {
		r.View = slices.Concat(r.View, []report.Table{findingTable(policy.Findings())}, l.tuning(policy.Tuning))
		if policy.Extrapolated() {
			r.View = append(r.View, ConvergenceTables(policy.Studies[0].Study)...)
		}
	} else {
		r.Notes = l.remarks()
	}
	r.Notes = append(r.Notes, "Verdict: "+l.Weakest().Summary())
	return r
}

// Policies returns the ranking's row for each policy that was entered, in the order given.
func Policies(v validation.League) report.Table { return league{v}.ranking(v.Policies) }

func (l league) title() string {
	if l.single() {
		return fmt.Sprintf("Validation to t = %g of %s", l.Task.Horizon, l.Policies[0].FullName())
	}
	return fmt.Sprintf("A league of %d policies to t = %g", len(l.Policies), l.Task.Horizon)
}

func (l league) setting() string {
	return setting(l.Task.Problem, fmt.Sprintf("Δ = %g", l.Task.Problem.Delta))
}

func findingTable(checks []validation.Check) (t report.Table) {
	for _, check := range checks {
		row := t.Row()
		row.AddAs("id", "check", report.Text(check.ID))
		row.AddAs("statement", "finding", report.Text(check.Statement))
		row.Add("verdict", report.Text(string(check.Verdict)))
	}
	return t
}

// remarks holds what a league's table has no room for: what the names stand for,
// the checks that did not pass, the intervals, and each policy's growth.
func (l league) remarks() []string {
	var names, findings, growths []string
	for _, r := range l.Policies {
		if r.Label != "" {
			names = append(names, fmt.Sprintf("“%s” is %s.", r.Label, r.FullName()))
		}
		for _, check := range r.Checks {
			if check.Doubtful() {
				findings = append(findings, r.Name+": "+check.Statement)
			}
		}
		if r.Extrapolated() {
			findings = append(findings, r.Name+": "+l.Answer(r))
		}
		if growth := r.Late.RegretGrowth; growth.Kind != verify.GrowthUnresolved {
			growths = append(growths, fmt.Sprintf("%s, for %s", growth, r.Name))
		} else if growth.Note != "" {
			growths = append(growths, "unresolved for "+r.Name)
		}
	}
	notes := append([]string{strings.Join(names, " ")}, findings...)
	if growths != nil {
		notes = append(notes,
			fmt.Sprintf("At large times the growth of the %s is %s.", l.Growing(), strings.Join(growths, "; ")))
	}
	return slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

func (l league) rankingTitle() string {
	title := fmt.Sprintf("The cost at t = %g with Δ = %g", l.Task.Horizon, l.Task.Problem.Delta)
	if l.Task.Objective == control.Error {
		title = fmt.Sprintf("The error at t = %g with a budget of %.4g", l.Task.Horizon, l.Task.Budget)
	} else if l.BayesRate > 0 {
		title += fmt.Sprintf(", the regret over the Bayes rate of %.5g", l.BayesRate)
	}
	if l.Best != nil {
		title += ", and the gap to " + l.BestName()
	}
	if slices.ContainsFunc(l.Ranking, func(r *validation.Result) bool { return r.BestRank < r.WorstRank }) {
		return title + ". A range of ranks marks a tie."
	}
	return title + "."
}

func (l league) ranking(results []*validation.Result) report.Table {
	t := report.Table{Title: l.rankingTitle()}
	for _, r := range results {
		l.fill(t.Row(), r)
	}
	return t
}

// fill writes one row of the ranking.
func (l league) fill(row report.Row, r *validation.Result) {
	name, limit, digits := l.name(r), "ode", 5
	if math.IsNaN(r.Value) {
		name, limit = name+" (no limit seen)", "none"
	} else if r.Extrapolated() {
		name, limit, digits = name+" (extrapolated)", "extrapolated", 4
	}
	rank := orNull(r.Rank)
	if r.BestRank < r.WorstRank {
		rank = rank.Shown(fmt.Sprintf("%d–%d", r.BestRank, r.WorstRank))
	}
	gap := report.Number(r.Gap)
	if numeric.Finite(r.Gap) {
		gap = gap.Shown(fmt.Sprintf("%.2f%%", 100*r.Gap))
	}
	row.Show("rank", rank)
	row.Show("policy", report.Text(name))
	row.Data("policy", r.Policy)
	row.AddAs("value", string(l.Task.Objective), report.Digits(r.Value, digits))
	if l.BayesRate > 0 && l.Task.Objective == control.Cost {
		row.Show("regret", report.Digits(r.Regret, digits))
	}
	row.Add("gap", gap)
	row.Data("verdict", orNull(string(r.Verdict)))
	row.Data("rank", rank)
	row.AddAs("query_rate", "query rate", report.Digits(r.QueryRate(), digits-1))
	if !l.single() {
		row.Show("verdict", report.Text(string(r.Verdict)))
	}
	row.Data("regret", r.Regret)
	row.Data("limit", limit)
	row.Data("low", r.Low)
	row.Data("high", r.High)
	row.Data("best_rank", orNull(r.BestRank))
	row.Data("worst_rank", orNull(r.WorstRank))
	row.Data("name", r.Name)
	row.Data("learner", orNull(r.Learner))
	row.Data("family", orNull(r.FamilyNames()))
}

// orNull returns a missing value for 0 or an empty text.
func orNull[T int | string](x T) report.Value {
	if x == *new(T) {
		return report.Value{}
	}
	return report.Of(x)
}

// tuning lists the best policies of a grid. Those of a search on the ODE would all be nearly the same.
func (l league) tuning(tuning validation.Tuning) []report.Table {
	const most = 5
	hasRanges := slices.ContainsFunc(tuning.Parameters, func(p search.Parameter) bool { return p.Range })
	if tuning.Trials == nil || hasRanges && tuning.Runs == 0 {
		return nil
	}
	t := l.trials(tuning.Parameters, tuning.Leaders(most))
	t.Title = fmt.Sprintf("The best of the %d policies tried.", len(tuning.Trials))
	if tuning.Runs > 0 {
		t.Title = fmt.Sprintf("The best of the %d policies tried, each by the mean of %d runs at d = %d.",
			len(tuning.Trials), tuning.Runs, tuning.D)
	}
	return []report.Table{t}
}

func (l league) trials(parameters []search.Parameter, trials []validation.Trial) (t report.Table) {
	for _, trial := range trials {
		values := parameterValues(parameters, trial)
		row := t.Row()
		row.Add("parameters", values.Shown(search.Assignments(parameters, trial.Values)))
		row.AddAs("value", string(l.Task.Objective), report.Digits(trial.Value, 5))
		row.AddAs("query_rate", "query rate", report.Digits(trial.QueryRate, 4))
	}
	return t
}

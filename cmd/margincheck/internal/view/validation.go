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
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/internal/study/extrapolation"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// ownName is a lone policy's name among the families.
const ownName = "this policy"

// league lays out a validation of one policy or several.
type league struct{ validation.League }

func (l league) lone() bool { return len(l.Results) == 1 }

// name is what tables and figures call the result with this index.
func (l league) name(index int) string {
	if l.lone() {
		return ownName
	}
	return l.Results[index].Policy
}

// Validation shows one policy with its checks and its ranking, or several in one ranked table.
func Validation(v validation.League) *Result {
	l := league{v}
	r := &Result{Warnings: l.Warnings, Verdict: l.Verdict()}
	r.Rows, r.Extra = l.checks(l.Last()), l.fields()
	r.Figure = func() (chart.Figure, error) { return l.figure(r.Heading), nil }
	if last := l.Last(); l.lone() {
		r.Heading = fmt.Sprintf("Validation to t = %g: %s", l.Task.Horizon, Problem{l.Task.Problem, last.Policy})
		r.View = slices.Concat([]report.Table{r.Rows, l.ranking()}, l.tuning(last, 5), extrapolationTables(last.Studies[0].Extrapolation))
		r.Notes = []string{l.Answer(0)}
	} else {
		r.Heading = fmt.Sprintf("A league of %d policies to t = %g: %s", len(l.Results), l.Task.Horizon, l.setting())
		r.View, r.Notes = []report.Table{l.ranking()}, l.remarks()
	}
	r.Notes = append(r.Notes, "Verdict: "+string(r.Verdict))
	return r
}

func (l league) setting() string {
	return setting(l.Task.Problem, fmt.Sprintf("Δ = %g", l.Task.Problem.Delta))
}

func (l league) checks(r validation.Result) report.Table {
	t := report.Table{Columns: []string{"id", "statement", "verdict"}}
	for _, row := range l.Rows(r) {
		t.Add(report.Text(row.ID), report.Text(row.Statement), report.Text(string(row.Verdict)))
	}
	return t
}

// growing names the regret, which without noise is the cost.
func (l league) growing() string {
	if l.Noisy() {
		return "regret"
	}
	return "cost"
}

// remarks holds what a league's table has no room for: each policy's growth, and its checks that did not pass.
func (l league) remarks() (notes []string) {
	for _, row := range l.Standings() {
		if row.Index < 0 {
			continue
		}
		r := l.Results[row.Index]
		note := fmt.Sprintf("Rank %d:", row.Rank)
		if row.Rank == 0 {
			note = r.Policy + ":"
		}
		if low, high := l.Interval(r); !r.HasMemory() {
			note += fmt.Sprintf(" the growth of its %s is %s.", l.growing(), r.Late.RegretGrowth)
		} else if row.Rank > 0 {
			note += fmt.Sprintf(" it has memory, so its %s is extrapolated in d (95%% interval %.3g to %.3g).", l.Task.Objective, low, high)
		}
		for _, check := range l.Rows(r) {
			if explained := check.ID == validation.GrowthID || check.ID == "optimum" && row.Rank == 0; !explained && check.Verdict != verify.Pass && check.Verdict != validation.Info {
				note += " " + check.Statement
			}
		}
		notes = append(notes, note)
	}
	return notes
}

// ranking lists the optimum, the tuned families and the policies, best first.
func (l league) ranking() report.Table {
	terms := fmt.Sprintf("Δ = %g", l.Task.Problem.Delta)
	if l.Task.Objective == control.Error {
		terms = fmt.Sprintf("a budget of %.4g", l.Task.Budget)
	}
	title := fmt.Sprintf("The %s at t = %g with %s", l.Task.Objective, l.Task.Horizon, terms)
	t := report.Table{Columns: []string{"rank", "policy", string(l.Task.Objective), "gap", "query rate"}}
	withRegret := l.Noisy() && l.Task.Objective == control.Cost
	if withRegret {
		title += fmt.Sprintf(", the regret over the Bayes rate of %.5g", l.BayesRate())
		t.Columns = slices.Insert(t.Columns, 3, "regret")
	}
	if t.Title = title + ", and the gap to " + l.Ranking.BestName() + ":"; math.IsNaN(l.Ranking.Best.Value) {
		t.Title = title + ":"
	}
	if !l.lone() {
		t.Columns = append(t.Columns, "verdict")
	}
	for _, row := range l.Standings() {
		name, verdict, digits := string(row.Family.Family), report.Text(""), 5
		if row.Index >= 0 {
			r := l.Results[row.Index]
			if name, verdict = l.name(row.Index), report.Text(string(l.VerdictOf(r))); r.HasMemory() {
				name, digits = name+" ("+map[string]string{"extrapolated": "extrapolated", "none": "no limit seen"}[l.limitKind(r)]+")", 3
			}
		}
		cells := []report.Value{
			rankValue(row.Rank), report.Text(name), report.Digits(l.Task.Value(row.Final), digits),
			gapValue(row.Gap, digits-3), report.Digits(row.Final.Queries/row.Final.T, digits-1), verdict,
		}
		if withRegret {
			cells = slices.Insert(cells, 3, report.Digits(l.Regret(row.Final), digits-1))
		}
		t.Add(cells[:len(t.Columns)]...)
	}
	return t
}

// limitKind says where a policy's value comes from.
func (l league) limitKind(r validation.Result) string {
	switch {
	case !r.HasMemory():
		return "ode"
	case math.IsNaN(l.Value(r)):
		return "none"
	}
	return "extrapolated"
}

func rankValue(rank int) report.Value {
	if rank == 0 {
		return report.Value{}
	}
	return report.Int(rank)
}

func gapValue(gap float64, decimals int) report.Value {
	if !numeric.Finite(gap) {
		return report.Value{}
	}
	return report.Number(gap).Shown(fmt.Sprintf("%.*f%%", decimals, 100*gap))
}

// tuning lists the best policies of a grid, or the steps by which a search improved.
func (l league) tuning(r validation.Result, most int) []report.Table {
	tuning := r.Tuning
	if len(tuning.Trials) == 0 {
		return nil
	}
	trials := validation.Sorted(l.Task, tuning.Trials)[:min(most, len(tuning.Trials))]
	t := report.Table{
		Title:   fmt.Sprintf("The best %d of the grid's %d policies:", len(trials), len(tuning.Trials)),
		Columns: []string{"parameters", string(l.Task.Objective), "query rate"},
	}
	digits := 6
	if tuning.Runs > 0 {
		t.Title, digits = fmt.Sprintf("%s, by %d runs at d = %d:", strings.TrimSuffix(t.Title, ":"), tuning.Runs, tuning.D), 3
	} else if tuning.Continuous() {
		t.Title, trials = fmt.Sprintf("The best policy so far, along a search of %d:", len(tuning.Trials)), nil
		for i := 1; i < most; i++ {
			trials = append(trials, validation.Sorted(l.Task, tuning.Trials[:1+(len(tuning.Trials)-1)*i/most])[0])
		}
		trials = append(slices.CompactFunc(trials, func(a, b validation.Trial) bool { return slices.Equal(a.Values, b.Values) }), tuning.Best)
	}
	for i, trial := range trials {
		values := slices.Clone(trial.Values)
		for k := range values {
			if tuning.Continuous() && i < len(trials)-1 {
				values[k] = formula.Shorten(values[k], 5e-4*math.Abs(values[k]))
			}
		}
		parameters := search.Assignments(tuning.Parameters, values)
		t.Add(report.Text(parameters), report.Digits(l.Task.Value(trial.Final), digits), queryRate(trial.Final))
	}
	return []report.Table{t}
}

// extrapolationTables returns the runs of a policy with memory by dimension, and their limits.
func extrapolationTables(s *extrapolation.Study) []report.Table {
	if s == nil {
		return nil
	}
	runs := report.Table{Title: "The runs as d grows. Brackets hold the standard error of the last digit.", Columns: []string{"quantity", "d", "mean", "sd"}}
	limits := report.Table{Columns: []string{"quantity", "slope of sd", "extrapolated", "95% interval", "verdict"}}
	for _, l := range s.Limits {
		name := report.Text(l.Quantity.String())
		for _, at := range l.Samples {
			runs.Add(name, report.Int(at.D), report.WithError(at.Mean(), at.SE()), supported(at.SD(), at.SD()*at.LogSDError()))
		}
		var interval report.Value
		low, high := l.Interval(extrapolation.Z95)
		if !math.IsNaN(l.Value) {
			interval = interval.Shown(fmt.Sprintf("%s to %s", report.Noisy(low, (high-low)/4), report.Noisy(high, (high-low)/4)))
		}
		limits.Add(name, report.WithError(l.Slope.Value, l.Slope.SE), report.Noisy(l.Value, (high-low)/4), interval, report.Text(string(l.Verdict)))
	}
	return []report.Table{runs, limits}
}

// Policies returns a row for each policy of a validation, in the order given, for a program to read.
func Policies(v validation.League) report.Table {
	l, t := league{v}, report.Table{}
	for i := range l.Results {
		var row []report.Value
		for _, field := range l.summary(i) {
			if row = append(row, field.Value); i == 0 {
				t.Columns = append(t.Columns, field.Name)
			}
		}
		t.Add(row...)
	}
	return t
}

// summary holds the plain values of one policy.
func (l league) summary(index int) []report.Field {
	r := l.Results[index]
	rank, _ := l.Rank(index)
	low, high := l.Interval(r)
	return []report.Field{
		textField("policy", r.Policy), numberField("value", l.Value(r)), numberField("gap", l.Gap(r)),
		textField("verdict", l.VerdictOf(r)), {Name: "rank", Value: rankValue(rank)},
		numberField("query_rate", r.Final.Get(model.Queries)/l.Task.Horizon), numberField("regret", l.Regret(r.Final)),
		textField("limit", l.limitKind(r)), numberField("low", low), numberField("high", high),
	}
}

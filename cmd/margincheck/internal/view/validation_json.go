package view

import (
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/study/extrapolation"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

func numberField(name string, x float64) report.Field {
	return report.Field{Name: name, Value: report.Number(x)}
}

func textField[T ~string](name string, text T) report.Field {
	return report.Field{Name: name, Value: report.Text(string(text))}
}

// fields returns the top level of the JSON, which begins with the last policy's own fields.
func (l league) fields() []report.Field {
	var kind report.Value
	if l.Ranking.Global() {
		kind = report.Text("global")
	} else if len(l.Ranking.Families) > 0 {
		kind = report.Text("best-found")
	}
	var policies []report.Value
	for i, r := range l.Results {
		policies = append(policies, report.Object(append(l.policyFields(i), report.Field{Name: "rows", Value: l.checks(r).Objects()})...))
	}
	return append(l.policyFields(len(l.Results)-1),
		numberField("optimum", l.Ranking.Best.Value), report.Field{Name: "optimum_kind", Value: kind}, numberField("lower", l.Ranking.Best.Lower),
		report.Field{Name: "optimum_path", Value: l.pathList(l.Ranking.Best.Policy, l.Ranking.BestPath)},
		numberField("bayes_rate", l.BayesRate()),
		report.Field{Name: "ranking", Value: report.ListOf(l.Standings(), l.standingObject)},
		textField("league_verdict", l.Verdict()), report.Field{Name: "policies", Value: report.List(policies...)})
}

func (l league) policyFields(index int) []report.Field {
	r := l.Results[index]
	return append(l.summary(index), []report.Field{
		textField("given", r.Given),
		{Name: "growth", Value: growthObject(r.Late.CostGrowth)}, {Name: "regret_growth", Value: growthObject(r.Late.RegretGrowth)},
		{Name: "parameters", Value: parametersObject(r.Tuning, r.Tuning.Best)},
		{Name: "tuning", Value: report.ListOf(r.Tuning.Trials, func(trial validation.Trial) report.Value {
			return report.Object(report.Field{Name: "parameters", Value: parametersObject(r.Tuning, trial)},
				numberField("value", l.Task.Value(trial.Final)), report.Field{Name: "query_rate", Value: queryRate(trial.Final)})
		})},
		{Name: "convergence", Value: report.ListOf(r.Studies, studyObject)},
	}...)
}

func growthObject(g verify.Growth) report.Value {
	return report.Object(textField("kind", g.Kind), numberField("exponent", g.Exponent), numberField("coefficient", g.Coefficient))
}

func parametersObject(t validation.Tuning, trial validation.Trial) report.Value {
	var fields []report.Field
	for i, p := range t.Parameters {
		fields = append(fields, numberField(p.Name, trial.Values[i]))
	}
	return report.Object(fields...)
}

func (l league) standingObject(s validation.Standing) report.Value {
	family, policy := string(s.Family.Family), fmt.Sprint(s.Family.Policy)
	if s.Index >= 0 {
		family, policy = l.Results[s.Index].Policy, l.Results[s.Index].Policy
	}
	if s.Index == len(l.Results)-1 {
		family = ownName
	}
	var blocks report.Value
	if schedule, ok := s.Family.Policy.(model.Schedule); ok {
		blocks = report.ListOf(schedule.Blocks, func(b model.Block) report.Value {
			return report.Object(numberField("end", b.End), numberField("lo", b.Lo), numberField("hi", b.Hi), numberField("p", b.P))
		})
	}
	return report.Object(textField("family", family), numberField("value", l.Task.Value(s.Final)), numberField("gap", s.Gap),
		report.Field{Name: "query_rate", Value: queryRate(s.Final)}, report.Field{Name: "rank", Value: rankValue(s.Rank)},
		numberField("regret", l.Regret(s.Final)), textField("policy", policy), report.Field{Name: "blocks", Value: blocks})
}

// pathList holds the quantities of a policy along its path, and the margins between which it queries.
func (l league) pathList(policy model.Policy, path []model.Point) report.Value {
	return report.ListOf(path, func(at model.Point) report.Value {
		fields := []report.Field{numberField("t", at.T)}
		for _, q := range model.Quantities() {
			fields = append(fields, numberField(q.String(), at.Get(q)))
		}
		lo, hi := queriedBand(policy, at.State())
		return report.Object(append(fields, numberField("lo", lo), numberField("hi", hi))...)
	})
}

// studyObject holds what converge would give of a study or, for a policy with memory, its runs and their limits.
func studyObject(s validation.Study) report.Value {
	fields := []report.Field{textField("inputs", s.Inputs)}
	if s.Extrapolation == nil {
		r := Convergence(Problem{}, 0, s.Study)
		return report.Object(slices.Concat(fields, r.Extra, []report.Field{{Name: "rows", Value: r.Rows.Objects()}})...)
	}
	var rows []report.Value
	for _, l := range s.Extrapolation.Limits {
		for _, at := range l.Samples {
			rows = append(rows, report.Object(report.Field{Name: "d", Value: report.Int(at.D)}, textField("quantity", l.Quantity.String()),
				numberField("mean", at.Mean()), numberField("se", at.SE()), numberField("sd", at.SD())))
		}
	}
	return report.Object(slices.Concat(fields, []report.Field{textField("verdict", s.Verdict)}, machineryFields(s.Plans...), []report.Field{
		{Name: "limits", Value: report.ListOf(s.Extrapolation.Limits, limitObject)}, {Name: "rows", Value: report.List(rows...)},
	})...)
}

func limitObject(l extrapolation.Limit) report.Value {
	low, high := l.Interval(extrapolation.Z95)
	return report.Object(textField("quantity", l.Quantity.String()), numberField("slope", l.Slope.Value), numberField("slope_se", l.Slope.SE),
		numberField("extrapolated", l.Value), numberField("low", low), numberField("high", high), textField("verdict", l.Verdict), textField("note", l.Note))
}

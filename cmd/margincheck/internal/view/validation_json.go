package view

import (
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

// setFields adds the top level of the JSON.
func (l league) setFields(r *report.Report) {
	var optimum, kind report.Value
	var path report.Table
	if l.Best != nil {
		optimum, kind, path = report.Number(l.Best.Value), report.Text("best-found"), pathTable(l.Best.Path)
	}
	if l.Global {
		kind = report.Text("global")
	}
	r.Set("verdict", l.Verdict)
	r.Set("resolution_reached", l.Weakest().Reached())
	r.Set("optimum", optimum)
	r.Set("optimum_kind", kind)
	r.Set("lower", l.Lower)
	r.Set("optimum_path", path)
	r.Set("bayes_rate", l.BayesRate)
	r.Set("schedules", l.schedules())
	r.Set("policies", l.policyTable())
}

func (l league) policyTable() (t report.Table) {
	for _, r := range l.Policies {
		var studies []report.Fields
		for _, s := range r.Studies {
			inputs := report.Field{Name: "inputs", Value: report.Text(string(s.Inputs))}
			studies = append(studies, append(report.Fields{inputs}, StudyJSON(s.Study)...))
		}
		row := t.Row()
		l.fill(row, r)
		row.Data("given", report.Text(r.Given))
		row.Data("parameters", parameterValues(r.Tuning.Parameters, r.Tuning.Best))
		row.Data("growth", growthValue(r.Late.CostGrowth))
		row.Data("regret_growth", growthValue(r.Late.RegretGrowth))
		row.Data("tuning", report.JSON(l.trials(r.Tuning.Parameters, r.Tuning.Trials)))
		row.Data("convergence", report.JSON(studies))
		row.Data("rows", report.JSON(findingTable(r.Checks)))
	}
	return t
}

func growthValue(g verify.Growth) report.Value {
	return report.JSON(report.Fields{
		{Name: "kind", Value: report.Text(string(g.Kind))},
		{Name: "exponent", Value: report.Number(g.Exponent)},
		{Name: "coefficient", Value: report.Number(g.Coefficient)},
	})
}

func parameterValues(parameters []search.Parameter, trial validation.Trial) report.Value {
	var fields report.Fields
	for i, p := range parameters {
		fields = append(fields, report.Field{Name: p.Name, Value: report.Number(trial.Values[i])})
	}
	return report.JSON(fields)
}

// schedules holds the blocks of each rival that is a schedule.
func (l league) schedules() (t report.Table) {
	for _, r := range l.Ranking {
		schedule, _ := r.Problem.Policy.(model.Schedule)
		if !r.Rival() {
			continue
		}
		for _, block := range schedule.Blocks {
			row := t.Row()
			row.Data("family", report.Text(r.FamilyNames()))
			row.Data("end", report.Number(block.End))
			row.Data("lo", report.Number(block.Lo))
			row.Data("hi", report.Number(block.Hi))
			row.Data("p", report.Number(block.P))
		}
	}
	return t
}

func pathTable(path []validation.Step) (t report.Table) {
	for _, at := range path {
		row := t.Row()
		row.Data("t", report.Number(at.T))
		for _, q := range model.Quantities() {
			row.Data(q.String(), report.Number(at.Get(q)))
		}
		row.Data("lo", report.Number(at.Lo))
		row.Data("hi", report.Number(at.Hi))
	}
	return t
}

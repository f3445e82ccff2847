package view

import (
	"math"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/study/validation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

// setFields adds the top level of the JSON.
func (l league) setFields(r *report.Report) {
	optimum, kind, path := math.NaN(), "", report.Table{}
	if l.Best != nil {
		optimum, kind, path = l.Best.Value, "best-found", pathTable(l.Best.Path)
	}
	if l.Global {
		kind = "global"
	}
	r.Set("verdict", l.Verdict)
	r.Set("resolution_reached", l.Weakest().Reached())
	r.Set("optimum", optimum)
	r.Set("optimum_kind", orNull(kind))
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
			fields := append(report.Fields{{Name: "inputs", Value: report.Of(s.Inputs)}}, studyFields(s.Study)...)
			fields.Set("rows", rowTable(s.Study, s.Orders))
			studies = append(studies, fields)
		}
		row := t.Row()
		l.fill(row, r)
		row.Data("given", r.Given)
		row.Data("parameters", parameterValues(r.Tuning.Parameters, r.Tuning.Best))
		row.Data("growth", growthFields(r.Late.CostGrowth))
		row.Data("regret_growth", growthFields(r.Late.RegretGrowth))
		row.Data("tuning", l.trials(r.Tuning.Parameters, r.Tuning.Trials))
		row.Data("convergence", studies)
		row.Data("rows", findingTable(r.Checks))
	}
	return t
}

func growthFields(g verify.Growth) (fields report.Fields) {
	fields.Set("kind", g.Kind)
	fields.Set("exponent", g.Exponent)
	fields.Set("coefficient", g.Coefficient)
	return fields
}

func parameterValues(parameters []search.Parameter, trial validation.Trial) report.Value {
	var fields report.Fields
	for i, p := range parameters {
		fields.Set(p.Name, trial.Values[i])
	}
	return report.Of(fields)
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
			row.Data("family", r.FamilyNames())
			row.Data("end", block.End)
			row.Data("lo", block.Lo)
			row.Data("hi", block.Hi)
			row.Data("p", block.P)
		}
	}
	return t
}

func pathTable(path []validation.Step) (t report.Table) {
	for _, at := range path {
		row := t.Row()
		row.Data("t", at.T)
		for _, q := range model.Quantities() {
			row.Data(q.String(), at.Get(q))
		}
		row.Data("lo", at.Lo)
		row.Data("hi", at.Hi)
	}
	return t
}

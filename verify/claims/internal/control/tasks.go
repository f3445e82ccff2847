package control

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// setting is an Adatron learner with a horizon.
type setting struct{ eta, m0, q0, horizon float64 }

var paperSetting = setting{eta: 0.5, q0: 0.15, horizon: 20}

func (s setting) cost(delta float64) control.Task {
	p := model.Problem{Rule: model.Adatron{}, Eta: s.eta, Delta: delta, M0: s.m0, Q0: s.q0}
	return control.Task{Problem: p, Objective: control.Cost, Horizon: s.horizon}
}

func (s setting) error(budget float64) control.Task {
	t := s.cost(0)
	t.Objective, t.Budget = control.Error, budget
	return t
}

func label(t control.Task) string {
	if t.Objective == control.Cost {
		return fmt.Sprintf("η=%g m0=%g Δ=%g", t.Problem.Eta, t.Problem.M0, t.Problem.Delta)
	}
	return fmt.Sprintf("η=%g m0=%g γ=%g", t.Problem.Eta, t.Problem.M0, t.Budget)
}

// row is one line of a published table.
type row struct {
	task control.Task
	reference.PublishedRow
}

func publishedTable(objective control.Objective) (rows []row) {
	file := claim.Must(reference.Load[reference.Published]("published.json"))
	s := setting{file.Eta, file.M0, file.Q0, file.Horizon}
	if objective == control.Cost {
		for _, r := range file.Cost {
			rows = append(rows, row{s.cost(r.Delta), r})
		}
		return rows
	}
	for _, r := range file.Error {
		rows = append(rows, row{s.error(r.Budget), r})
	}
	return rows
}

// knownOptimum is an entry of noise.json, or of optimum.json, which names no rule and has Optimum for Value.
type knownOptimum struct {
	reference.Setting
	Objective                                 control.Objective
	Horizon, Budget, Value, Optimum, Accuracy float64
}

func (k knownOptimum) String() string {
	return fmt.Sprintf("%s η=%g noise=%s", k.Rule, k.Eta, k.Noise)
}

func (t trial) task(k knownOptimum) control.Task {
	k.Rule = cmp.Or(k.Rule, "adatron")
	p := claim.Must(k.Problem(t.Ctx, k.Horizon))
	return control.Task{Problem: p, Objective: k.Objective, Budget: k.Budget, Horizon: k.Horizon}
}

// noisyOptima returns the entries of noise.json with this objective.
func noisyOptima(objective control.Objective) []knownOptimum {
	file := claim.Must(reference.Load[struct{ Optimum []knownOptimum }]("noise.json"))
	return slices.DeleteFunc(file.Optimum, func(k knownOptimum) bool { return k.Objective != objective })
}

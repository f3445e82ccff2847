package control

import (
	"fmt"

	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/control"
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

func (t *trial) table(objective control.Objective) (rows []row) {
	var file reference.Published
	if t.err == nil {
		file, t.err = reference.Load[reference.Published]("published.json")
	}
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

// knownOptimum is one entry of optimum.json.
type knownOptimum struct {
	Objective                                    control.Objective
	Delta, Budget, Eta, Horizon, M0, Q0, Optimum float64
}

func (k knownOptimum) task() control.Task {
	s := setting{k.Eta, k.M0, k.Q0, k.Horizon}
	if k.Objective == control.Cost {
		return s.cost(k.Delta)
	}
	return s.error(k.Budget)
}

func (t *trial) knownOptima() (known []knownOptimum) {
	if t.err == nil {
		known, t.err = reference.Load[[]knownOptimum]("optimum.json")
	}
	return known
}

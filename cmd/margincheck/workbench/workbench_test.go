package workbench_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/cmd/margincheck/workbench"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

type shrinking struct{ k float64 }

func (p shrinking) Prob(s model.State, margin float64) float64 {
	return model.Inner{K: p.k / (1 + s.Queries)}.Prob(s, margin)
}
func (p shrinking) Edges(dst []float64, s model.State) []float64 {
	return append(dst, p.k/(1+s.Queries))
}

// gambler decides once for each run whether to buy every label or none.
type gambler struct{ model.Random }

func (gambler) Start(_ int, r *rand.Rand) model.Selector {
	return gambler{model.Random{P: float64(r.IntN(2))}}
}
func (gambler) Observe(bool, bool) {}

var task = control.Task{Problem: model.Problem{Rule: model.Adatron{}, Eta: 1, Delta: 0.4, Q0: 1},
	Objective: control.Cost, Horizon: 2}

func TestAPolicyInGoRanksAsItsFormula(t *testing.T) {
	r, err := workbench.Validate(t.Context(), task,
		verify.Design{Dims: []int{40, 160}, Sim: sim.Options{Runs: 1000}, Resolution: 0.2},
		workbench.Entry{
			Name: "shrinking", Ranges: []workbench.Range{{Name: "k", Lo: 0.1, Hi: 10}},
			Policy: func(x []float64) model.Policy { return shrinking{x[0]} },
		},
		workbench.Entry{Name: "expr:abs(margin) < k/(1 + queries); k = 0.1..10"},
		workbench.Entry{Name: "gambler", Adaptive: func([]float64) model.Adaptive { return gambler{} }})
	if err != nil {
		t.Fatal(err)
	}
	inGo, typed, gambling := r.Results[0], r.Results[1], r.Results[2]
	if !(math.Abs(inGo.Gap-typed.Gap) < 1e-6 && inGo.Gap > 0 && math.Abs(inGo.Tuned[0]-typed.Tuned[0]) < 0.01) ||
		inGo.Verdict != verify.Pass {
		t.Errorf("in Go it gives %+v, and as a formula %+v", inGo, typed)
	}
	var table strings.Builder
	if err := r.Write(&table, "markdown"); err != nil || !math.IsNaN(gambling.Value) || r.Verdict != verify.Fail ||
		!strings.Contains(table.String(), "SGD does not concentrate on a limit") {
		t.Errorf("runs that never agree give %+v, error %v and\n%s", gambling, err, &table)
	}
	for name, start := range map[string]string{"page.html": "<!DOCTYPE", "figure.pdf": "%PDF"} {
		path := filepath.Join(t.TempDir(), name)
		err := r.Save(path, "thresholds")
		if data, _ := os.ReadFile(path); err != nil || !strings.HasPrefix(string(data), start) {
			t.Errorf("%s does not start with %s: %v", name, start, err)
		}
	}
}

func TestBadEntriesAreRefused(t *testing.T) {
	all := func([]float64) model.Policy { return model.All{} }
	for _, entries := range [][]workbench.Entry{
		nil, {{Name: "unknown"}}, {{Name: "no builder", Ranges: []workbench.Range{{Hi: 1}}}},
		{{Policy: all, Ranges: []workbench.Range{{Lo: 1}}}},
	} {
		_, err := workbench.Validate(t.Context(), task, verify.Design{}, entries...)
		if !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%v: got %v", entries, err)
		}
	}
}

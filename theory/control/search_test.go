package control

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/model"
)

// rising and pulsing are learning rates under which it pays to wait.
type (
	rising  struct{}
	pulsing struct{}
)

func (rising) Factor(t float64) float64  { return 0.01 + t*t/10 }
func (pulsing) Factor(t float64) float64 { return 1.05 - math.Cos(3*t) }

// hardTasks have optima that no descent reaches from a schedule that buys early.
func hardTasks() []Task {
	task := func(rule model.Rule, rate model.Rate, decay, budget float64) Task {
		p := model.Problem{Rule: rule, Eta: 1, Delta: 0.55, Q0: 1, Rate: rate, Decay: decay}
		t := Task{Problem: p, Objective: Error, Budget: budget, Horizon: 6, Blocks: 12}
		if budget == 0 {
			t.Objective = Cost
		}
		return t
	}
	return []Task{
		task(model.Adatron{}, nil, 0, 0.21), task(model.Adatron{}, rising{}, 0, 0.25),
		task(model.Adatron{}, pulsing{}, 0, 0.17), task(model.Perceptron{}, nil, 0.3, 0.25),
		task(model.Hebb{}, pulsing{}, 0, 0),
	}
}

// A member is any window of blocks with one band, or the tuned schedule with two of its blocks swapped.
func TestNoDrawnMemberBeatsTheTunedFamily(t *testing.T) {
	t.Parallel()
	tasks, families := hardTasks(), []Family{ConstantInner, ConstantBand, ScheduledInner, ScheduledBand}
	var tuned []map[Family]Result
	for _, task := range tasks {
		tuned = append(tuned, optimize(t, task, families...))
	}
	rapid.Check(t, func(t *rapid.T) {
		i, family := rapid.IntRange(0, len(tasks)-1).Draw(t, "task"), rapid.SampledFrom(families).Draw(t, "family")
		task, best := tasks[i], tuned[i][family]
		block := func(name string) int { return int(uniformIn(t, name, 0, float64(task.Blocks)-1e-9)) }
		band, from, to := model.Block{Hi: acrossScales(t, "width", 0.05, 20), P: 1}, 0, task.Blocks
		if family == ConstantBand || family == ScheduledBand {
			band.Lo = uniformIn(t, "low", 0, 1.5)
			band.Hi += band.Lo
		}
		schedule, scheduled := best.Policy.(model.Schedule)
		if scheduled {
			from = block("from")
			to = from + 1 + block("length")/3
		}
		blocks := make([]model.Block, task.Blocks)
		for k := from; k < min(to, task.Blocks); k++ {
			blocks[k] = band
		}
		if scheduled && rapid.Bool().Draw(t, "swap") {
			copy(blocks, schedule.Blocks)
			other := block("other")
			blocks[from], blocks[other] = blocks[other], blocks[from]
		}
		for k := range blocks {
			blocks[k].End = task.Horizon * float64(k+1) / float64(task.Blocks)
		}
		end := finalPoint(t, task.Problem, model.Schedule{Blocks: blocks}, task.Horizon)
		feasible := task.Objective == Cost || end.Queries <= (task.Budget+budgetTolerance)*task.Horizon
		if feasible && task.Value(end) < best.Value*(1-1e-5) {
			t.Fatalf("%v reaches %.7g, and the tuned %s only %.7g", blocks, task.Value(end), family, best.Value)
		}
	})
}

// Every label helps Adatron at η ≤ 2, so its budget binds. A schedule contains those whose blocks join its own.
func TestBudgetIsSpentAndFinerBlocksAreNoWorse(t *testing.T) {
	t.Parallel()
	for i, task := range hardTasks() {
		coarser := math.Inf(1)
		for _, task.Blocks = range []int{3, 6, 12} {
			r := optimize(t, task, ScheduledInner)[ScheduledInner]
			if rate := r.Final.Queries / task.Horizon; i == 0 && math.Abs(rate-task.Budget) > 1e-6 {
				t.Errorf("%d blocks spend %g of the budget %g", task.Blocks, rate, task.Budget)
			}
			if !(r.Value <= coarser*(1+1e-6)) {
				t.Errorf("task %d: %d blocks reach %.7g, and half as many %.7g", i, task.Blocks, r.Value, coarser)
			}
			coarser = r.Value
		}
	}
}

type oscillating struct{}

func (oscillating) Factor(t float64) float64 { return 1.05 + math.Sin(2*t) }

// The best schedule buys in four windows. With a block more in the first, it has a local optimum of 0.25972.
func TestEachOfSeveralWindowsGetsItsBestEnds(t *testing.T) {
	t.Parallel()
	p := model.Problem{Rule: model.Adatron{}, Eta: 1, Q0: 1, Rate: oscillating{}}
	r := optimize(t, Task{Problem: p, Objective: Error, Budget: 0.25, Horizon: 10}, ScheduledInner)[ScheduledInner]
	if !(r.Value < 0.25942) || r.Stop != Converged {
		t.Errorf("got %.7f (%s), want 0.259416", r.Value, r.Stop)
	}
}

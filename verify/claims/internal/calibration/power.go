package calibration

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func power() verify.Claim {
	return claim.New(verify.Claim{
		ID: "calibration/power", Source: claim.Derived, FullOnly: true,
		Statement: "On drawn problems, a limit that is wrong by the resolution does not pass, " +
			"and one that is wrong by 10% mostly fails.",
		Sides: [2]string{"the stated chance", "verdicts on limits that are off by 1, 3 and 10%"},
	}, countMisses, 1, map[string]float64{"a resolution nine times too coarse": 9})
}

// cell is one entry of the table of power.
type cell struct {
	runs  int
	error float64
}

var cells = []cell{{100, 0.01}, {100, 0.03}, {100, 0.1}, {1000, 0.01}, {1000, 0.03}, {1000, 0.1}}

// tally counts the verdicts on the quantities of a study.
type tally map[verify.Verdict]int

// countMisses judges wrong limits, at a resolution that is this many times their error.
func countMisses(t *claim.T, coarser float64) {
	const problems = 60
	trials := eachTrial(t, problems, ordinary, func(tr trial) []tally { return tr.tallies(t.Ctx, coarser) })
	for i, c := range cells {
		var missed, caught, judged int
		for _, tallies := range trials {
			counts := tallies[i]
			missed, caught = missed+min(counts[verify.Pass], 1), caught+counts[verify.Fail]
			judged += counts[verify.Pass] + counts[verify.Unresolved] + counts[verify.Fail]
		}
		name, share := fmt.Sprintf("%d runs, off by %g%%", c.runs, 100*c.error), float64(caught)/float64(judged)
		chance := float64(len(model.Quantities())) * numeric.NormalCDF(-evidence.Power)
		passes := fmt.Sprintf("%s (%.0f%% of %d quantities fail): studies in which one passes", name, 100*share, judged)
		t.Add(seldom(passes, missed, len(trials), chance, 0.2))
		if i == len(cells)-1 {
			t.Add(check.Below(name+": the share that does not fail", 1-share, 0.5, 0, "most must fail"))
		}
	}
}

// tallies judges one set of runs for each cell.
func (tr trial) tallies(ctx context.Context, coarser float64) []tally {
	tr.design.Dims = []int{100, 400, 1600}
	tr.design.Sim.Runs, tr.design.Sim.Seed = cells[len(cells)-1].runs, tr.source.Uint64()
	runs := map[int][]model.Point{}
	tr.design.Simulate = func(ctx context.Context, p model.Problem, o sim.Options, use claim.Receiver) error {
		return sim.Each(ctx, p, o, func(i int, run []model.Point) error {
			runs[o.D] = append(runs[o.D], run[0])
			return use(i, run)
		})
	}
	right := claim.Must(verify.Converge(ctx, tr.problem, tr.design))
	tallies := make([]tally, len(cells))
	for i, c := range cells {
		tr.design.Sim.Runs, tr.design.Resolution = c.runs, coarser*c.error
		// Moving the runs, and not the limit, leaves the policy's switches where they are.
		tr.design.Simulate = func(_ context.Context, _ model.Problem, o sim.Options, use claim.Receiver) (err error) {
			for k := 0; k < o.Runs && err == nil; k++ {
				point := runs[o.D][k]
				for _, q := range model.Quantities() {
					point.Set(q, point.Get(q)+c.error*scale(right, q))
				}
				err = use(k, []model.Point{point})
			}
			return err
		}
		wrong := claim.Must(verify.Converge(ctx, tr.problem, tr.design))
		tallies[i] = tally{}
		for j, order := range wrong.Orders {
			if !right.Orders[j].Exact { // Any error in those is caught, which would flatter the table.
				tallies[i][order.Verdict]++
			}
		}
	}
	return tallies
}

// scale is what the resolution of one quantity is a fraction of, as docs/judge.md states it.
func scale(s verify.Study, q model.Quantity) float64 {
	switch o := s.Order(q.String()); q {
	case model.Overlap:
		return math.Sqrt(s.Order("q").Limit)
	case model.Norm2, model.Error:
		return o.Limit
	default:
		return max(o.Limit, min(o.T, 1)/10)
	}
}

package study

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
)

// Fault replaces one side of a study with a wrong one.
type Fault struct {
	Name  string
	Plant func(*verify.Design)
}

// WrongProblem has the theory solve another problem than the one that is simulated.
func WrongProblem(name string, change func(*model.Problem)) Fault {
	return Fault{name, func(d *verify.Design) {
		d.Limit = func(ctx context.Context, p model.Problem, times []float64) (theory.Trajectory, error) {
			change(&p)
			return theory.Limit(ctx, p, times)
		}
	}}
}

// WrongEta raises η by this many per cent, in the theory alone.
func WrongEta(percent float64) Fault {
	return WrongProblem(fmt.Sprintf("η off by %g%% on one side", percent),
		func(p *model.Problem) { p.Eta *= 1 + percent/100 })
}

// WrongRuns passes each simulated run through spoil.
func WrongRuns(name string, spoil func(o sim.Options, index int, run []model.Point)) Fault {
	return Fault{name, func(d *verify.Design) {
		d.Simulate = func(ctx context.Context, p model.Problem, o sim.Options, use Receiver) error {
			return sim.Each(ctx, p, o, func(index int, run []model.Point) error {
				spoil(o, index, run)
				return use(index, run)
			})
		}
	}}
}

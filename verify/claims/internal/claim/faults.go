package claim

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
)

// Fault replaces the ODE or the simulator of a study with a wrong one.
type Fault struct {
	Name     string
	Limit    func(context.Context, model.Problem, []float64) (theory.Trajectory, error)
	Simulate Simulator
}

// WrongProblem has the theory solve another problem than the one that is simulated.
func WrongProblem(name string, change Change) Fault {
	limit := func(ctx context.Context, p model.Problem, times []float64) (theory.Trajectory, error) {
		change(&p)
		return theory.Limit(ctx, p, times)
	}
	return Fault{Name: name, Limit: limit}
}

// WrongEta raises η by this many per cent, in the theory alone.
func WrongEta(percent float64) Fault {
	return WrongProblem(fmt.Sprintf("η off by %g%% on one side", percent), EtaTimes(1+percent/100))
}

// WrongRuns passes each simulated run through spoil.
func WrongRuns(name string, spoil func(o sim.Options, index int, run []model.Point)) Fault {
	return Fault{Name: name, Simulate: func(ctx context.Context, p model.Problem, o sim.Options, use Receiver) error {
		return sim.Each(ctx, p, o, func(index int, run []model.Point) error {
			spoil(o, index, run)
			return use(index, run)
		})
	}}
}

// WrongChains holds the faults of a claim that the reduced engine has the law of the vector engine, at one time.
var WrongChains = map[string]Simulator{"a χ² with one more degree of freedom": wider}

// wider takes the same steps, of the same size, in one more dimension.
func wider(ctx context.Context, p model.Problem, o sim.Options, use Receiver) error {
	ratio := float64(o.D+1) / float64(o.D)
	p.Eta, o.D, o.Times = p.Eta*ratio, o.D+1, []float64{o.Times[0] / ratio}
	return sim.Each(ctx, p, o, func(index int, run []model.Point) error {
		run[0].Queries *= ratio
		run[0].Mistakes *= ratio
		return use(index, run)
	})
}

package sim

import (
	"cmp"
	"runtime"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// Limits on a request. Options.Force lifts only MaxWork.
const (
	// MaxWork is the limit on [Plan.Work]: a few hours of one core.
	MaxWork = 1e12
	// maxVectorCells limits d times the workers. The vector engine needs 24 bytes for each.
	maxVectorCells = 2e8
	maxWorkers     = 4096
)

// Plan says how a request would run.
type Plan struct {
	Engine Engine
	Kernel string
	// Work estimates the cost of all runs, in steps of the reduced engine.
	Work float64
}

// NewPlan checks a request and resolves its "auto" choices, without running it.
func NewPlan(p model.Problem, o Options) (Plan, error) {
	if err := cmp.Or(p.Validate(), o.validate()); err != nil {
		return Plan{}, err
	}
	engine, err := chooseEngine(o)
	if err != nil {
		return Plan{}, err
	}
	kernel, err := chooseKernel(p, o, engine)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Engine: engine, Kernel: kernel, Work: float64(o.Runs) * workOfRun(engine, o)}
	if engine == Vector && float64(o.D)*float64(workersFor(o)) > maxVectorCells {
		return Plan{}, fail.Param("d", o.D,
			"the vector engine holds at most %.0e coordinates over all workers; the reduced engine has no such limit", maxVectorCells)
	}
	if plan.Work > MaxWork && !o.Force {
		return Plan{}, fail.Param("d", o.D,
			"with %d runs to t = %g this is %.1e steps of work, past the limit of %.0e; ask for less, or add --force",
			o.Runs, o.horizon(), plan.Work, MaxWork)
	}
	return plan, nil
}

func chooseEngine(o Options) (Engine, error) {
	gaussian := cmp.Or(o.Inputs, Gaussian) == Gaussian
	switch cmp.Or(o.Engine, Auto) {
	case Auto:
		if gaussian {
			return Reduced, nil
		}
		return Vector, nil
	case Vector:
		return Vector, nil
	case Reduced:
		if !gaussian {
			return "", fail.Param("engine", o.Engine, "needs Gaussian inputs; use vector for %s inputs", o.Inputs)
		}
		return Reduced, nil
	}
	return "", fail.Param("engine", o.Engine, "must be auto, vector or reduced")
}

func workOfRun(engine Engine, o Options) float64 {
	const setUp, perOutput, coordinatesPerStep = 50, 20, 4
	steps := o.horizon()*float64(o.D) + setUp + perOutput*float64(len(o.Times))
	if engine == Vector {
		return steps * (1 + float64(o.D)/coordinatesPerStep)
	}
	return steps
}

func workersFor(o Options) int { return min(cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), o.Runs) }

package claim

import (
	"cmp"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

// Size is the effort of a study in one tier, and the relative error that it must be able to detect.
type Size struct {
	Dims       []int
	Runs       int
	Resolution float64
}

// Study is a convergence study that a claim runs.
type Study struct {
	Problem     model.Problem
	Times       []float64
	Engine      sim.Engine
	Kernel      string
	Quick, Full Size
}

// Converge performs a study with this fault planted. The zero Fault plants none.
func (t *T) Converge(s Study, fault Fault) verify.Study {
	size := check.ByTier(t.Env, s.Quick, s.Full)
	return Must(verify.Converge(t.Ctx, s.Problem, verify.Design{
		Dims: size.Dims, Resolution: size.Resolution, Alpha: evidence.Alpha,
		Sim: sim.Options{
			Runs: size.Runs, Times: s.Times, Engine: s.Engine, Kernel: s.Kernel, Seed: t.Seed, Workers: t.Workers,
		},
		Limit: fault.Limit, Simulate: fault.Simulate,
	}))
}

// Claim completes a claim whose comparisons are those of the study.
func (s Study) Claim(c verify.Claim, faults ...Fault) verify.Claim {
	return WithFaults(c, func(t *T, fault Fault) { t.Add(t.Converge(s, fault).Checks...) }, faults...)
}

// WithFaults is [New] for a test that runs a study.
func WithFaults(c verify.Claim, test Test[Fault], faults ...Fault) verify.Claim {
	c.Sides = cmp.Or(c.Sides, [2]string{"the ODE", "SGD at growing d"})
	wrong := map[string]Fault{}
	for _, fault := range faults {
		wrong[fault.Name] = fault
	}
	return New(c, test, Fault{}, wrong)
}

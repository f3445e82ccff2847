package validation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
)

// Study is a convergence study with one law of the inputs.
type Study struct {
	Inputs sim.Inputs
	verify.Study
}

// designs returns the design of each study of one policy, and refuses any that is too much work.
func (r Request) designs(p model.Problem) ([]verify.Design, error) {
	gaussian := r.Design
	gaussian.Sim.Times, gaussian.Sim.Inputs = []float64{r.Task.Horizon}, sim.Gaussian
	designs := []verify.Design{gaussian}
	for _, inputs := range r.Inputs {
		if !slices.ContainsFunc(designs, func(d verify.Design) bool { return d.Sim.Inputs == inputs }) {
			other := gaussian
			other.Dims, other.Sim.Inputs, other.Sim.Engine = r.InputDims, inputs, sim.Vector
			designs = append(designs, other)
		}
	}
	checksPerStudy := 2 * len(p.Quantities()) // for the mean and the slope
	for i := range designs {
		d := &designs[i]
		// One false alarm fails the whole league, so all its checks share the chance.
		d.Alpha = cmp.Or(d.Alpha, evidence.RunAlpha/float64(checksPerStudy*len(designs)*len(r.Entries)))
		if _, err := d.Plans(p); err != nil && i > 0 {
			return nil, fail.Rename(err, "dims", "input-dims")
		} else if err != nil {
			return nil, err
		}
	}
	return designs, nil
}

// study runs the studies of the entry with this index.
func (r Request) study(ctx context.Context, p model.Problem, index int) ([]Study, error) {
	designs, err := r.designs(p)
	var studies []Study
	for i, design := range designs {
		design.Sim.Progress = func(f float64) { r.progress(1, index)((float64(i) + f) / float64(len(designs))) }
		study, err := verify.Converge(ctx, p, design)
		if err != nil && i > 0 {
			err = fmt.Errorf("with %s inputs: %w", design.Sim.Inputs, err)
		}
		if err != nil {
			return nil, err
		}
		studies = append(studies, Study{design.Sim.Inputs, study})
	}
	return studies, err
}

// extrapolate takes the limit of a policy without an ODE from its study, and its path from a few more runs.
func (r Request) extrapolate(ctx context.Context, result *Result) error {
	const pathRuns = 100
	study, horizon := result.Studies[0], r.Task.Horizon
	// A run has a limit as a whole, or none.
	missing := slices.ContainsFunc(study.Orders, func(o verify.Order) bool { return math.IsNaN(o.Extrapolated) })
	for _, q := range []model.Quantity{model.Error, model.Queries, model.Cost} {
		order := study.Order(q.String())
		if missing {
			order.Extrapolated, order.ExtrapolatedLow, order.ExtrapolatedHigh = math.NaN(), math.NaN(), math.NaN()
		}
		result.Final.Set(q, order.Extrapolated)
		result.tolerance.Set(q, order.Tolerance)
		if q.String() == string(r.Task.Objective) {
			result.Value, result.Low, result.High = order.Extrapolated, order.ExtrapolatedLow, order.ExtrapolatedHigh
		}
	}
	result.Final.T, result.Final.Queries = horizon, min(result.Final.Queries, horizon)

	o, dims := r.Design.Sim, study.Dims()
	o.D, o.Runs = dims[len(dims)-2], min(study.Rows[0].Runs, pathRuns) // The last dimension is for a few runs only.
	o.Times, o.Progress = pathTimes(r.Task), nil
	runs, err := sim.Ensemble(ctx, result.Problem, o)
	result.PathD = o.D
	result.setPath(theory.Trajectory{Points: runs.Mean})
	return err
}

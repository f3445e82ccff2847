package validation

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/timegrid"
	"github.com/margincheck/margincheck/internal/study/extrapolation"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
)

// Study is a convergence study with one law of the inputs. That of a policy with
// memory has only its Plans and Verdict, and an Extrapolation in place of the rest.
type Study struct {
	Inputs sim.Inputs
	verify.Study
	Extrapolation *extrapolation.Study
}

// designs returns the design of each study of one policy, and refuses any that is too much work.
func (r Request) designs(p model.Problem) ([]verify.Design, error) {
	gaussian := r.Design
	gaussian.Sim.Times, gaussian.Sim.Inputs = []float64{r.Task.Horizon}, sim.Gaussian
	gaussian.Resolution = cmp.Or(gaussian.Resolution, verify.DefaultResolution)
	designs := []verify.Design{gaussian}
	for _, inputs := range r.Inputs {
		if !slices.ContainsFunc(designs, func(d verify.Design) bool { return d.Sim.Inputs == inputs }) {
			other := gaussian
			other.Dims, other.Sim.Inputs, other.Sim.Engine = r.InputDims, inputs, sim.Vector
			designs = append(designs, other)
		}
	}
	const checksPerStudy = 12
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
	studies := make([]Study, len(designs))
	for i, design := range designs {
		if progress := design.Sim.Progress; progress != nil {
			design.Sim.Progress = func(f float64) {
				progress((float64(index) + (float64(i)+f)/float64(len(designs))) / float64(len(r.Entries)))
			}
		}
		s := &studies[i]
		if s.Inputs = design.Sim.Inputs; p.Adaptive == nil {
			s.Study, err = verify.Converge(ctx, p, design)
		} else {
			design.Sim.Times, s.Extrapolation = timegrid.Readable(r.Task.Horizon), new(extrapolation.Study)
			*s.Extrapolation, err = extrapolation.Run(ctx, p, design)
			s.Plans, s.Verdict = s.Extrapolation.Plans, s.Extrapolation.Verdict
		}
		if err != nil && i > 0 {
			err = fmt.Errorf("with %s inputs: %w", s.Inputs, err)
		}
		if err != nil {
			break
		}
	}
	return studies, err
}

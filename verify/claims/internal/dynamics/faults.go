package dynamics

import (
	"context"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

var (
	wrongSign = claim.WrongRuns("a wrong sign of m", func(_ sim.Options, _ int, run []model.Point) {
		for i := range run {
			run[i].Overlap = -run[i].Overlap
		}
	})
	oneNaN = claim.WrongRuns("a NaN in one run", func(o sim.Options, index int, run []model.Point) {
		if index == o.Runs/2 {
			run[0].Norm2 = math.NaN()
		}
	})
	// growingError has mean 0, so only the slope can catch it.
	growingError = claim.WrongRuns("an error that grows with d", func(o sim.Options, index int, run []model.Point) {
		run[0].Error += float64(index%2*2-1) * 1e-3 * math.Sqrt(float64(o.D))
	})
	shiftedTimes = claim.WrongRuns("output times shifted by one point", func(_ sim.Options, _ int, run []model.Point) {
		copy(run[1:], run)
	})
	queriedMistakes = claim.Fault{
		Name: "mistakes counted on queried samples as well", Simulate: flawedChain{countsQueried: true}.each,
	}
	withoutEtaSquared = claim.Fault{Name: "the η² term dropped from the drift", Limit: limitWithEtaSquared(0)}
)

// limitWithEtaSquared integrates the drift in (m, q), with its η² term scaled
// by weight. The drift of q is Aη + Bη², so its values at η and 2η give B.
func limitWithEtaSquared(weight float64) func(context.Context, model.Problem, []float64) (theory.Trajectory, error) {
	return func(ctx context.Context, p model.Problem, times []float64) (limit theory.Trajectory, _ error) {
		doubled := p
		doubled.Eta *= 2
		state := func(t float64, y []float64) model.State {
			return model.State{T: t, Overlap: y[0], Norm2: y[1], Perp: math.Sqrt(y[1] - y[0]*y[0]), Queries: y[2]}
		}
		solver := ode.NewSolver(ode.System{
			F: func(t float64, y, dy []float64) error {
				once, err := theory.Drift(p, state(t, y))
				if err != nil {
					return err
				}
				twice, err := theory.Drift(doubled, state(t, y))
				quadratic := twice.Norm2/2 - once.Norm2
				copy(dy, []float64{once.Overlap, once.Norm2 - (1-weight)*quadratic, once.Queries, once.Mistakes})
				return err
			},
			Tolerance: func(y, dst []float64) { copy(dst, slices.Repeat([]float64{1e-8}, len(y))) },
		}, 0, []float64{p.M0, p.Q0, 0, 0})
		for _, t := range times {
			if err := solver.Advance(ctx, t); err != nil {
				return limit, err
			}
			limit.Points = append(limit.Points, p.Measure(state(t, solver.Y), solver.Y[3]))
		}
		limit.Errors = make([]model.Point, len(times))
		return limit, nil
	}
}

// flawedChain is a slow copy of the reduced engine, with mistakes that are easy
// to make. A test shows that it passes without them.
type flawedChain struct {
	countsQueried bool // counts a wrong prediction even if the label was bought
	fixedLength   bool // replaces χ²(d − 2) by d − 1, as if only large d mattered
}

func (f flawedChain) each(_ context.Context, p model.Problem, o sim.Options, use func(int, []model.Point) error) error {
	d, rest := float64(o.D), rng.NewChiSquare(o.D-2)
	for index := range o.Runs {
		source := rng.New(o.Seed, uint64(o.D), uint64(index))
		s, step, mistakes := p.Start(), 0.0, 0.0
		var run []model.Point
		for _, t := range o.Times {
			for ; step < math.Round(t*d); step++ {
				field, across := source.Normal(), source.Normal()
				margin, label := s.Overlap*field+s.Perp*across, math.Copysign(1, field)
				s.T = step / d
				queried := source.Float64() < p.Policy.Prob(s, margin)
				if label*margin < 0 && (!queried || f.countsQueried) {
					mistakes += 1 / d
				}
				if !queried {
					continue
				}
				c, length2 := p.Eta*p.Rule.Gain(label*margin)*label/d, rest.Draw(source)
				if f.fixedLength {
					length2 = d - 1
				}
				s.Overlap, s.Perp = s.Overlap+c*field, math.Hypot(s.Perp+c*across, c*math.Sqrt(length2))
				s.Norm2, s.Queries = s.Overlap*s.Overlap+s.Perp*s.Perp, s.Queries+1/d
			}
			run = append(run, p.Measure(s, mistakes))
		}
		if err := use(index, run); err != nil {
			return err
		}
	}
	return nil
}

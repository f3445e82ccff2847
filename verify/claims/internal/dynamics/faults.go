package dynamics

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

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
	queriedMistakes = claim.WrongRuns("mistakes counted on queried samples as well",
		func(_ sim.Options, _ int, run []model.Point) { run[0].Mistakes /= 1 - randomShare })
	withoutEtaSquared = claim.Fault{Name: "the η² term dropped from the drift", Limit: slowLimit}
)

// slowLimit learns a thousand times more slowly, for as much longer. That keeps the drift's term in η,
// and all but removes its term in η². The policy must not read the time.
func slowLimit(ctx context.Context, p model.Problem, times []float64) (theory.Trajectory, error) {
	const slower = 1000
	p.Eta /= slower
	limit, err := theory.Limit(ctx, p, floats.ScaleTo(make([]float64, len(times)), slower, times))
	for i, point := range limit.Points {
		s := point.State()
		s.T, s.Queries = times[i], s.Queries/slower
		limit.Points[i] = p.Measure(s, point.Mistakes/slower)
	}
	return limit, err
}

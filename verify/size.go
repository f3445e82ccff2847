package verify

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// DefaultMaxWork is the default of Design.MaxWork, which takes five seconds of one core or more.
const DefaultMaxWork = 5e8

const (
	// aim is the relative error that a study which sizes itself tries to detect.
	aim = 0.01
	// leastDim makes the usual times whole numbers of steps, and the usual shares whole numbers of coordinates.
	leastDim = 40
	// It takes about usualRuns to measure a slope. Beyond mostRuns, larger dimensions are the better use of the work.
	leastRuns, usualRuns, mostRuns = 100, 200, 50_000
	pilotRuns                      = 100
	// negligible is the share of a scale below which a predicted spread is a rounding error.
	negligible = 1e-6
)

// Sized returns the design with the Dims and Sim.Runs that [Converge] would choose, where those are unset.
//
// The dimensions are d, 4d and 16d, for the least d at which the bias and the spread are small beside each
// quantity. The runs are enough to detect an error of 1%, or of the resolution if that is less, as far as MaxWork
// allows. Both follow from the theory or from pilot runs of their own, and never from the runs that are judged.
func (d Design) Sized(ctx context.Context, p model.Problem) (Design, error) {
	if _, err := d.Plans(p); err != nil {
		return d, err
	}
	d, _, err := d.size(ctx, p)
	return d, err
}

// size is [Design.Sized] for a checked design. It also returns any prediction that it made.
func (d Design) size(ctx context.Context, p model.Problem) (_ Design, limit *prediction, err error) {
	if d.Dims != nil && d.Sim.Runs != 0 {
		return d, nil, nil
	}
	if d.predicts(p) {
		if limit, err = d.predict(ctx, p, nil); err != nil {
			return d, nil, err
		}
	}
	sized := d.smallest(p)
	for {
		needs, err := sized.needs(ctx, p, limit)
		if err != nil {
			return d, nil, err
		}
		if d.Dims == nil && sized.enlarge(p, needs, d.Sim.Runs) {
			continue // The pilot is made again, nearer to the limit.
		}
		if d.Sim.Runs == 0 {
			sized.Sim.Runs = 10 * usualRuns
			affordable := float64(sized.Sim.Runs) * d.maxWork() / sized.work(p)
			sized.Sim.Runs = floorToTwoDigits(max(min(max(needs.runs, usualRuns), affordable), leastRuns))
		}
		return sized, limit, nil
	}
}

// enlarge doubles the dimensions until they meet the needs, or until the limit on work forbids it.
// If runs is 0, the number of runs is still open. It reports whether the dimensions grew.
func (d *Design) enlarge(p model.Problem, n needs, runs int) (grew bool) {
	least := max(n.dim, float64(d.Dims[0])*n.runs/float64(cmp.Or(runs, mostRuns)))
	for float64(d.Dims[0]) < least && d.Dims[0] < math.MaxInt/64 {
		larger := *d
		larger.Dims, larger.Sim.Runs = spaced(2*d.Dims[0]), max(cmp.Or(runs, usualRuns), pilotRuns)
		if larger.work(p) > d.maxWork() {
			break
		}
		d.Dims, grew = larger.Dims, true
	}
	return grew
}

func (d Design) maxWork() float64 { return cmp.Or(d.MaxWork, DefaultMaxWork) }

func spaced(least int) []int { return []int{least, 4 * least, 16 * least} }

// floorToTwoDigits rounds a number of at least 100 down.
func floorToTwoDigits(x float64) int {
	unit := math.Pow(10, math.Floor(math.Log10(x))-1)
	return int(math.Floor(x/unit) * unit)
}

// smallest fills in what is unset with the least that a study may have.
func (d Design) smallest(p model.Problem) Design {
	d.Sim.Runs = cmp.Or(d.Sim.Runs, leastRuns)
	if d.Dims != nil {
		d.Dims = slices.Sorted(slices.Values(d.Dims))
		return d
	}
	first := leastDim
	if p.Mixture != nil && p.Mixture.Validate() == nil {
		first = p.Mixture.Dimension(first)
	}
	// A short horizon, strong decay or a small group of a spectrum needs more.
	for least := first; least < math.MaxInt/64; least *= 2 {
		d.Dims = spaced(least)
		_, err := d.plans(p)
		if err == nil {
			return d
		}
		if errors.Is(err, sim.ErrTooMuchWork) {
			break
		}
	}
	d.Dims = spaced(first) // Its error says why no dimension will do.
	return d
}

// work returns the work of all the runs together, or +Inf if they cannot be made.
func (d Design) work(p model.Problem) (total float64) {
	d.Sim.Force = true
	plans, err := d.plans(p)
	if err != nil {
		return math.Inf(1)
	}
	for _, plan := range plans {
		total += plan.Work
	}
	return total
}

// needs holds the least first dimension of a study, and the runs that it takes at its present dimensions.
type needs struct{ dim, runs float64 }

func (d Design) needs(ctx context.Context, p model.Problem, limit *prediction) (n needs, err error) {
	all, first := d.emptySeries(p), float64(d.Dims[0])
	if limit == nil || !limit.isComplete(p) {
		pilot := d
		pilot.Sim.Progress, pilot.Sim.Seed = nil, rng.New(d.Sim.Seed, rng.Key("pilot")).Uint64()
		all, err = pilot.sample(ctx, p, []ensemble{{d.Dims[0], pilotRuns}, {d.Dims[1], pilotRuns}})
		if errors.Is(err, model.ErrDiverged) { // Steps may be too coarse at this d.
			return needs{dim: 8 * first}, nil
		}
		if err != nil {
			return n, err
		}
	}
	// This many standard errors must fit into the aim, with some room for a spread above its estimate.
	standardErrors := 1.15 * (stats.Critical(alphaOfEach(d.Alpha, len(all)), usualRuns) + evidence.Power)
	if limit == nil {
		all, standardErrors, n.dim = d.withoutLimits(p, all), 4, 4*leastDim
	} else {
		all, n.dim = limit.attach(p, all), 10*max(leastDimForStart(p), leastDimForMeans(p))
	}
	for _, s := range all {
		one := d.needsOf(s, standardErrors)
		if math.IsNaN(one.dim + one.runs) { // The study itself will fail on it.
			continue
		}
		n.dim, n.runs = max(n.dim, one.dim), max(n.runs, one.runs)
		if limit == nil {
			continue
		}
		// Hardly a run at the least d may end across a switch, and together they must hold many labels.
		const clearance, leastLabels = 4, 1000
		q, _ := quantityNamed(p, s.Name)
		sigma, _, scale := s.sizes()
		if sigma > negligible*scale && !limit.slid(s.T) &&
			switchWithin(p, limit.Points[limit.index(s.T)], q, clearance*sigma/math.Sqrt(first)) {
			n.dim = max(n.dim, 2*first)
		}
		if q == model.Queries && s.Limit.Value > 0 {
			n.runs = max(n.runs, leastLabels/(s.Limit.Value*first))
		}
	}
	return n, nil
}

// needsOf returns what it takes for this many standard errors of one series to fit into the aim.
func (d Design) needsOf(s Series, standardErrors float64) (n needs) {
	sigma, b, scale := s.sizes()
	gap, last := scale*min(aim, cmp.Or(d.Resolution, DefaultResolution)), float64(d.Dims[len(d.Dims)-1])
	// The bias is to be within 5%, the spread within 20%, and the rounding at 16d within a tenth of the gap.
	n.dim = max(20*b/scale, s.Rounding/gap)
	if 0 < s.T && s.T < 0.1 { // A run must take many steps, or their rounding tilts the slope.
		n.dim = max(n.dim, 100/s.T)
	}
	switch {
	case s.Event == 0:
		n.dim = max(n.dim, math.Pow(5*sigma/scale, 2))
	case sigma > negligible*scale && s.Limit != nil && s.Limit.Value*last > s.Event:
		// A count must vary by an event, or else it gets an allowance for rounding.
		n.dim = max(n.dim, min(math.Pow(s.Event/sigma, 2)/2, s.Event/gap))
	}
	var inverse, spread []float64
	for _, dim := range d.Dims {
		inverse, spread = append(inverse, 1/float64(dim)), append(spread, sigma/math.Sqrt(float64(dim)))
	}
	room := max(gap-3*s.Rounding/last-cmp.Or(s.Limit, &Prediction{}).Error, gap/2)
	if sigma > 0 {
		errorOfOneRun := stats.Coefficient(inverse, inverse, spread, 1, 0).SE
		n.runs = math.Pow(standardErrors*errorOfOneRun/room, 2)
	}
	const eventsPerGap = 100 // over all runs, for the long tail of a rare count
	n.runs = max(n.runs, eventsPerGap*s.Event/(gap*last))
	return n
}

// sizes returns √d times the spread, d times the size of the bias, and the scale.
// They come from the pilot runs if there are any, and otherwise from the prediction.
func (s Series) sizes() (sigma, b, scale float64) {
	if len(s.Samples) == 0 {
		sigma, b = *s.Limit.Spread, math.Abs(*s.Limit.Bias)
		return sigma, b, s.scale(s.Limit.Value, sigma)
	}
	low, high := s.row(s.Samples[0]), s.row(s.Samples[1])
	sigma = high.SD * math.Sqrt(float64(high.D))
	if s.Limit != nil && s.Limit.Spread != nil && !math.IsNaN(*s.Limit.Spread) {
		sigma = *s.Limit.Spread
	}
	change := math.Abs(low.Mean-high.Mean) - evidence.Power*math.Hypot(low.SE, high.SE)
	return sigma, max(change, 0) / (1/float64(low.D) - 1/float64(high.D)), s.scale(high.Mean, sigma)
}

// ensemble is a number of runs at one dimension.
type ensemble struct{ d, runs int }

// ensembles returns what runs, in increasing order of d. With no ODE, a last ensemble
// lies up to 64 times as far out as the design's, and takes at most about twice its work.
func (d Design) ensembles(p model.Problem) (all []ensemble) {
	for _, dim := range slices.Sorted(slices.Values(d.Dims)) {
		all = append(all, ensemble{dim, d.Sim.Runs})
	}
	if d.predicts(p) {
		return all
	}
	work := func(e ensemble) float64 {
		plan, err := sim.NewPlan(p, d.options(e))
		if err != nil {
			return math.NaN()
		}
		return plan.Work
	}
	const farRuns = 30
	last, far := all[len(all)-1], ensemble{}
	for _, factor := range []int{64, 16, 4} {
		far = ensemble{last.d * factor, max(last.runs/factor, min(last.runs, farRuns))}
		if last.d < math.MaxInt/factor && work(far) <= 2.5*work(last) {
			break
		}
	}
	return append(all, far)
}

func (d Design) options(e ensemble) sim.Options {
	d.Sim.D, d.Sim.Runs = e.d, e.runs
	return d.Sim
}

// Package extrapolation finds the limit of a policy that has no ODE, from runs at
// growing d. It uses no formula of the limit. docs/validate.md has the method.
package extrapolation

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
)

// Quantities returns those whose limits are sought.
func Quantities() []model.Quantity { return []model.Quantity{model.Error, model.Queries, model.Cost} }

// Sample holds the runs at one dimension.
type Sample struct {
	D int
	stats.Moments
}

// Limit is one quantity at the last time, carried to d = ∞.
type Limit struct {
	Quantity model.Quantity
	Samples  []Sample
	// Slope is that of ln SD against ln d, over the last two dimensions. It is NaN if the runs do not differ.
	Slope stats.Estimate
	// Value is NaN if the runs show no limit. Doubt is how far the other laws of the bias move it.
	stats.Estimate
	Doubt float64

	Verdict verify.Verdict
	Note    string // why the verdict is not a pass
}

// Z95 is the number of standard errors in a 95% interval.
const Z95 = 1.96

// Interval returns the value, less and plus its doubt and z standard errors. No quantity is negative.
func (l Limit) Interval(z float64) (low, high float64) {
	half := z*l.SE + l.Doubt
	return max(l.Value-half, 0), l.Value + half
}

// Study is the result of [Run].
type Study struct {
	Limits  []Limit       // one for each of [Quantities]
	Path    []model.Point // the mean at the largest dimension
	Plans   []sim.Plan
	Z       float64 // the standard errors that a verdict allows
	Verdict verify.Verdict
}

// Of returns the limit of one of [Quantities].
func (s Study) Of(q model.Quantity) Limit { return s.Limits[slices.Index(Quantities(), q)] }

// Dims returns the dimensions in order. A fit needs three, so two get a third between them.
func Dims(given []int) []int {
	dims := slices.Sorted(slices.Values(given))
	if len(dims) == 2 && dims[0] > 0 && dims[1]-dims[0] > 1 {
		middle := math.Ceil(math.Sqrt(float64(dims[0]) * float64(dims[1])))
		return []int{dims[0], min(int(middle), dims[1]-1), dims[1]}
	}
	return dims
}

// Run simulates a design whose Alpha and Resolution are set, and extrapolates to the last of its times.
func Run(ctx context.Context, p model.Problem, design verify.Design) (s Study, err error) {
	given := len(design.Dims)
	if design.Dims = Dims(design.Dims); p.Mixture != nil && len(design.Dims) > given {
		design.Dims[1] = p.Mixture.Dimension(design.Dims[1])
	}
	if s.Plans, err = design.Plans(p); err != nil {
		return Study{}, err
	}
	for _, q := range Quantities() {
		s.Limits = append(s.Limits, Limit{Quantity: q})
	}
	for k := range design.Dims {
		if err := s.sample(ctx, p, design, k); err != nil {
			return Study{}, err
		}
	}
	horizon := slices.Max(design.Sim.Times)
	s.Z, s.Verdict = stats.Critical(design.Alpha, max(design.Sim.Runs, 2)), verify.Pass
	for i := range s.Limits {
		s.Limits[i].judge(s.Z, design.Resolution, horizon)
		s.Verdict = s.Verdict.And(s.Limits[i].Verdict)
	}
	return s, nil
}

func (s *Study) sample(ctx context.Context, p model.Problem, design verify.Design, k int) error {
	o := design.Sim
	o.D = design.Dims[k]
	if k < len(design.Dims)-1 { // The last is most of the work.
		o.Progress = nil
	}
	for i := range s.Limits {
		s.Limits[i].Samples = append(s.Limits[i].Samples, Sample{D: o.D})
	}
	s.Path = make([]model.Point, len(o.Times))
	return sim.Each(ctx, p, o, func(_ int, run []model.Point) error {
		for _, l := range s.Limits {
			l.Samples[k].Add(run[len(run)-1].Get(l.Quantity))
		}
		for i, point := range run {
			s.Path[i].T = o.Times[i]
			for _, q := range model.Quantities() {
				s.Path[i].Set(q, s.Path[i].Get(q)+point.Get(q)/float64(o.Runs))
			}
		}
		return nil
	})
}

const (
	leastRuns = 20
	// A spread concentrates if it falls faster than d^falling, and does not if it falls more slowly than d^flat.
	falling, flat = -0.2, -0.1
)

func (l *Limit) judge(z, resolution, horizon float64) {
	nan := math.NaN()
	l.Slope, l.Estimate, l.Doubt, l.Verdict = stats.Estimate{Value: nan, SE: nan}, stats.Estimate{Value: nan, SE: nan}, nan, verify.Unresolved
	n := len(l.Samples)
	if n < 3 || l.Samples[0].N() < leastRuns {
		l.Note = fmt.Sprintf("it takes three dimensions and %d runs, at least", leastRuns)
		return
	}
	last, before := l.Samples[n-1], l.Samples[n-2]
	sharp := resolution * math.Abs(last.Mean())
	if l.Quantity != model.Error { // A count may be too rare to have a relative error.
		sharp = max(sharp, resolution*min(horizon, 1)/10)
	}
	// A count that differs by less than one event has no law of its spread, and needs none.
	varies := last.SD() > 1e-9*last.Mean() && (l.Quantity == model.Error || last.SD()*float64(last.D) > 0.5)
	if span := math.Log(float64(last.D) / float64(before.D)); varies && before.SD() > 0 {
		l.Slope = stats.Estimate{Value: math.Log(last.SD()/before.SD()) / span, SE: math.Hypot(last.LogSDError(), before.LogSDError()) / span}
	}
	if l.Slope.Value-z*l.Slope.SE > flat {
		l.Note = fmt.Sprintf("the runs do not concentrate: their spread goes as d^%.2f", l.Slope.Value)
		// A spread that is still changing may be on its way between two regimes.
		first := l.Samples[n-3]
		if change := math.Log(last.SD()/first.SD()) / math.Log(float64(last.D)/float64(first.D)); last.SD() > sharp && max(math.Abs(change), l.Slope.Value) < -flat {
			l.Verdict = verify.Fail
		}
		return
	}
	fit, doubt, moving := extrapolate(l.Samples[n-3:], z, horizon)
	if moving && doubt > sharp {
		l.Note = fmt.Sprintf("its mean does not settle, but goes %.4g, %.4g, %.4g as d grows; larger dimensions may show a limit",
			l.Samples[n-3].Mean(), before.Mean(), last.Mean())
		return
	}
	l.Value, l.SE, l.Doubt = max(fit.Value, 0), fit.SE, doubt-min(fit.Value, 0)
	switch noise := Z95 * l.SE; {
	case varies && !(l.Slope.Value+z*l.Slope.SE < falling):
		l.Note = "its spread is not yet seen to fall with d; more runs or larger dimensions would settle it"
	case l.Doubt > max(sharp-noise, noise):
		l.Note = "its interval is wider than the resolution; larger dimensions would settle it"
	case noise+l.Doubt > sharp:
		l.Note = "its interval is wider than the resolution; " + evidence.RunsAdvice(last.N(), noise+l.Doubt, sharp)
	default:
		l.Verdict = verify.Pass
	}
}

// extrapolate fits mean = a + b d^(−1/2) + c/d through three samples, and returns a.
// Its doubt is the distance to the a of a + b/d + c/d² and, if the mean moves more
// slowly than either law, to that of a + b d^α. It is moving if α > falling.
func extrapolate(samples []Sample, z, horizon float64) (fit stats.Estimate, doubt float64, moving bool) {
	var d, inverse, root, mean, se []float64
	for _, s := range samples {
		x := float64(s.D)
		d, inverse, root = append(d, x), append(inverse, 1/x), append(root, 1/math.Sqrt(x))
		mean, se = append(mean, s.Mean()), append(se, s.SE()+1e-12*(math.Abs(s.Mean())+1))
	}
	weights := stats.PolynomialWeights(root, se, 2, 0)
	fit = stats.Combine(weights, mean, se)
	doubt = math.Abs(stats.Coefficient(inverse, mean, se, 2, 0).Value - fit.Value)
	rounding := 0.0 // A run ends at a whole step.
	for i, s := range samples {
		rounding += math.Abs(weights[i] * mean[i] * (sim.ReachedTime(horizon, s.D)/horizon - 1))
	}
	// ratio is the second step over the first, for a bias d^α.
	ratio := func(alpha float64) float64 {
		return (math.Pow(d[2], alpha) - math.Pow(d[1], alpha)) / (math.Pow(d[1], alpha) - math.Pow(d[0], alpha))
	}
	// rest is what is still to come of such a bias, over the second step.
	rest := func(alpha float64) float64 { return 1 / (math.Pow(d[1]/d[2], alpha) - 1) }
	first, second := mean[1]-mean[0], mean[2]-mean[1]
	switch {
	case math.Abs(second) <= z*math.Hypot(se[1], se[2])+rounding:
	case math.Abs(second) > ratio(falling)*math.Abs(first):
		doubt, moving = max(doubt, math.Abs(mean[2]+second*rest(falling)-fit.Value), math.Abs(second*rest(falling))), true
	case second/first > ratio(-0.5):
		doubt = max(doubt, math.Abs(mean[2]+second*rest(stats.RiseExponent(d, mean))-fit.Value))
	}
	return fit, doubt + rounding, moving
}

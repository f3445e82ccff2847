package verify

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/stats"
)

// DefaultResolution is the relative error that a pass must be able to detect, unless another is given.
const DefaultResolution = 0.05

// Moments sums up the values of independent runs. The zero value holds none, and its method Add takes one.
type Moments = stats.Moments

// Series holds the runs of one quantity at one time. Only Name and Samples are required.
type Series struct {
	Name    string
	T       float64
	Samples []Sample    // at two or more different dimensions
	Limit   *Prediction // nil to extrapolate the limit from the runs

	// Scale is what the resolution is a fraction of. 0 means the size of the limit, but at least a tenth of the
	// mean and of σ, which is √d times the standard deviation of a run. If the limit is 0, it means σ.
	Scale float64
	// Event, for a count, is d times the change that one counted sample makes.
	Event float64
	// Rounding bounds d times the part of the bias that is not smooth in 1/d, as when a jump falls between two steps.
	Rounding float64
	// Caveat says why a disagreement would prove nothing. It turns a failure into
	// [Unresolved]. With no Limit, it says why none can be extrapolated.
	Caveat string
	// MeanOnly leaves out the test of how fast the distance from the limit falls.
	MeanOnly bool
}

// Sample holds the runs at one dimension.
type Sample struct {
	D    int
	Runs Moments
	// Limit replaces that of the series if the runs follow another at this d, as when their time is rounded to a step.
	Limit *Prediction
}

// Prediction is what a theory says of a quantity.
type Prediction struct {
	Value float64 // the limit as d → ∞
	Error float64 // a bound on the numerical error of Value
	// If they are known, a run has the standard deviation Spread/√d, and the mean Value + Bias/d.
	Spread, Bias *float64
}

// Add includes the value of one run at dimension d.
func (s *Series) Add(d int, value float64) {
	k := slices.IndexFunc(s.Samples, func(sample Sample) bool { return sample.D == d })
	if k < 0 {
		k, s.Samples = len(s.Samples), append(s.Samples, Sample{D: d})
	}
	s.Samples[k].Runs.Add(value)
}

// Judge tests whether each series concentrates as d grows. Its mean must tend to its
// limit, and its distance from the limit must fall at least as fast as d^(−1/2):
//
//	mean(d) − limit = a + b/d + c/d²,   with a = 0 within its error;
//	ln RMS(d) = k + s ln d,             with s ≤ −½ within its error.
//
// A series with no limit must have a spread that falls, and a mean that settles.
//
// A pass must have been able to detect an error of resolution times the scale; 0 means
// [DefaultResolution]. Alpha is the false-alarm chance of each test; 0 shares 1e-3 among them.
// Runs that are too few, or too far from these laws to be extrapolated, are [Unresolved].
func Judge(all []Series, resolution, alpha float64) (Study, error) {
	if err := validateLevels(resolution, alpha); err != nil {
		return Study{}, err
	}
	if len(all) == 0 {
		return Study{}, fail.Invalid("there are no runs to judge")
	}
	alpha = alphaOfEach(alpha, len(all))
	var study Study
	measured := make([]series, len(all))
	// The quantities drive each other, so one that is outside the regime casts doubt on all at that time.
	irregular, outside := map[float64]string{}, map[float64]string{}
	for i, given := range all {
		if err := given.validate(); err != nil {
			return Study{}, err
		}
		s := newSeries(given, cmp.Or(resolution, DefaultResolution), alpha)
		measured[i] = s
		irregular[s.T] = cmp.Or(irregular[s.T], s.irregularSpread())
		outside[s.T] = cmp.Or(outside[s.T], s.largeCorrection())
		study.Rows = append(study.Rows, s.shown...)
		for _, warning := range s.warnings() {
			if !slices.Contains(study.Warnings, warning) {
				study.Warnings = append(study.Warnings, warning)
			}
		}
	}
	for _, s := range measured {
		s.Caveat = cmp.Or(s.Caveat, outside[s.T])
		order, checks := s.judge(irregular[s.T])
		study.Orders, study.Checks = append(study.Orders, order), append(study.Checks, checks...)
	}
	study.Verdict = Overall(study.Checks)
	return study.linked(), nil
}

// alphaOfEach returns the false-alarm chance of one check: the one given, or a share of that of a whole study.
func alphaOfEach(given float64, series int) float64 {
	const checksPerSeries = 2
	return cmp.Or(given, evidence.RunAlpha/float64(checksPerSeries*series))
}

// linked points each check at the study.
func (s Study) linked() Study {
	for i := range s.Checks {
		s.Checks[i].Study = &s
	}
	return s
}

func validateLevels(resolution, alpha float64) error {
	switch {
	case !(0 <= resolution && resolution < 1):
		return fail.Param("resolution", resolution, "must be a fraction between 0 and 1")
	case !(0 <= alpha && alpha < 1):
		return fail.Param("alpha", alpha, "must be a probability between 0 and 1")
	}
	return nil
}

func (s Series) validate() error {
	seen := map[int]bool{}
	for _, sample := range s.Samples {
		if sample.D < 1 || sample.Runs.N() == 0 || seen[sample.D] {
			return fail.Invalid("%s: d = %d must be positive, appear once, and have a run", s.label(), sample.D)
		}
		seen[sample.D] = true
	}
	if len(seen) < 2 {
		return fail.Invalid("%s: it takes runs at two or more dimensions to see what happens as d grows", s.label())
	}
	return nil
}

func (s Series) label() string { return fmt.Sprintf("%s at t = %g", s.Name, s.T) }

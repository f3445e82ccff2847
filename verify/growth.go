package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/stats"
)

// GrowthKind names how a count, such as the cost, grows at large times.
type GrowthKind string

// The kinds of growth.
const (
	GrowthBounded     GrowthKind = "bounded"
	GrowthLogarithmic GrowthKind = "logarithmic"
	GrowthPower       GrowthKind = "power"
	GrowthLinear      GrowthKind = "linear"
	GrowthUnresolved  GrowthKind = "unresolved"
)

// Growth is the law a + Coefficient · t^Exponent, or a + Coefficient · ln t if
// the growth is logarithmic. It describes the times examined, and proves nothing of later ones.
type Growth struct {
	Kind GrowthKind
	// Exponent is as measured: near 0 for a logarithm, and NaN for a flat curve.
	// Coefficient is NaN if the growth is bounded or unresolved.
	Exponent, Coefficient float64
	// The standard errors are NaN for a curve without noise.
	ExponentSE, CoefficientSE float64
	Note                      string // why the growth is unresolved
}

// String states the law in a few words.
func (g Growth) String() string {
	switch g.Kind {
	case GrowthLogarithmic:
		return fmt.Sprintf("logarithmic, %.4g ln t", g.Coefficient)
	case GrowthPower:
		return fmt.Sprintf("a power, %.4g t^%.3f", g.Coefficient, g.Exponent)
	case GrowthLinear:
		return fmt.Sprintf("linear, %.4g t", g.Coefficient)
	case GrowthUnresolved:
		return "unresolved: " + g.Note
	}
	return string(g.Kind)
}

const (
	// leastDrift is the change in an exponent, from early times to late ones, that counts as none.
	leastDrift = 0.01
	// leastPower is the least exponent that is told from a logarithmic factor:
	// near t = 1e12, (ln t)² looks like t^0.04.
	leastPower = 0.1
)

// GrowthOf names the growth of a noiseless curve that never falls, such as the
// ODE's cost, from its last four decades. Give it a point in each, at least.
// It names a law only if the law's coefficient has settled over those decades.
func GrowthOf(times, values []float64) (Growth, error) {
	const noise = 1e-9 // of the ODE, relative to the value
	if err := validateCurves(times, [][]float64{values}); err != nil {
		return Growth{}, err
	}
	nan := math.NaN()
	g := Growth{GrowthUnresolved, nan, nan, nan, nan, ""}
	t, y := lastDecades(times, values, 5)
	if len(t) < 5 {
		g.Note = "it takes five times, each at least ten times the one before"
		return g, nil
	}
	if math.Abs(y[4]-y[3]) <= noise*math.Abs(y[4]) {
		g.Kind = GrowthBounded
		return g, nil
	}
	var local [3]float64
	for i := range local {
		local[i] = stats.RiseExponent(t[i:i+3], y[i:i+3])
	}
	g.Exponent = local[2]
	coefficient := func(exponent float64) float64 {
		var b [3]float64
		for i := range b {
			b[i] = stats.GrowthCoefficient(t[i+1:i+3], y[i+1:i+3], exponent)
		}
		return settledValue(b)
	}
	switch high, power := slices.Max(local[:]), settledValue(local); {
	case y[4] < y[3] || math.IsNaN(high):
		g.Note = "the curve does not rise in each of its last four decades"
	case high < -leastPower && local[2] <= local[1]+leastDrift:
		g.Kind = GrowthBounded
	case coefficient(0) > 0:
		g.Kind, g.Coefficient = GrowthLogarithmic, coefficient(0)
	case coefficient(1) > 0:
		g.Kind, g.Coefficient = GrowthLinear, coefficient(1)
	case power > leastPower && coefficient(power) > 0:
		g.Kind, g.Exponent, g.Coefficient = GrowthPower, power, coefficient(power)
	default:
		g.Note = fmt.Sprintf("no law has settled by t = %g: over the last decades the exponent went from %.3g to %.3g",
			t[4], local[0], local[2])
	}
	return g, nil
}

// settledValue returns the limit of three successive values, or NaN unless they are level, or their
// steps shrink geometrically and what is left of them (by Aitken's extrapolation) is under 1%.
// Near a critical point the steps shrink more slowly than that, and the law can still change.
func settledValue(x [3]float64) float64 {
	const level, slowest, left = 1e-6, 0.7, 0.01
	first, second := x[1]-x[0], x[2]-x[1]
	if math.Abs(second) <= level*math.Abs(x[2]) {
		return x[2]
	}
	ratio := second / first
	rest := second * ratio / (1 - ratio)
	if math.Abs(ratio) <= slowest && math.Abs(rest) <= left*math.Abs(x[2]) {
		return x[2] + rest
	}
	return math.NaN()
}

// FitGrowth names the growth of the mean of independent runs, each with a value
// at every time. It uses all the times, so leave out the early ones. Its errors
// come from the differences between whole runs, and so respect the correlation
// along each. The kind is unresolved unless the 99.9% interval of the exponent
// is narrow enough to tell ln t from t^0.1, and the early and the late times
// have the same exponent. That takes four times or more.
func FitGrowth(times []float64, runs [][]float64) (Growth, error) {
	if len(runs) < 2 || len(times) < 3 || !(times[0] > 0) {
		return Growth{}, fail.Invalid("a fit of growth needs at least two runs and three positive times")
	}
	if err := validateCurves(times, runs); err != nil {
		return Growth{}, err
	}
	exponent := stats.Jackknife(runs, func(y []float64) float64 { return stats.RiseExponent(times, y) })
	g := Growth{GrowthUnresolved, exponent.Value, math.NaN(), exponent.SE, math.NaN(), ""}
	switch width := stats.Critical(evidence.RunAlpha, len(runs)) * exponent.SE; {
	case !slices.ContainsFunc(runs, func(y []float64) bool { return y[len(y)-1] != y[len(y)/2] }):
		g.Kind = GrowthBounded
	case math.IsNaN(width):
		g.Note = "the mean does not rise in both halves of the times"
	case width > leastPower/2:
		g.Note = evidence.RunsAdvice(len(runs), width, leastPower/2)
	case len(times) < 4:
		g.Note = "it takes four times to see whether the exponent has settled"
	default:
		g.name(times, runs, width)
	}
	return g, nil
}

// name sets the kind and the coefficient from an exponent that is known to within width.
func (g *Growth) name(times []float64, runs [][]float64, width float64) {
	const rounding = 1e-6 // Runs that are all the same have a width of 0.
	half := max(3, (len(times)+1)/2)
	late := len(times) - half
	drift := stats.Jackknife(runs, func(y []float64) float64 {
		return stats.RiseExponent(times[late:], y[late:]) - stats.RiseExponent(times[:half], y[:half])
	})
	allowed := max(stats.Critical(evidence.RunAlpha, len(runs))*drift.SE, leastDrift)
	fit := func(kind GrowthKind, exponent func(y []float64) float64) {
		b := stats.Jackknife(runs, func(y []float64) float64 { return stats.GrowthCoefficient(times, y, exponent(y)) })
		g.Kind, g.Coefficient, g.CoefficientSE = kind, b.Value, b.SE
	}
	switch {
	case math.IsNaN(allowed):
		g.Note = "the mean does not rise in each quarter of the times"
	case g.Exponent < -leastPower && drift.Value <= allowed:
		g.Kind = GrowthBounded
	case math.Abs(drift.Value) > allowed:
		g.Note = fmt.Sprintf("no law has settled: the exponent changes by %.3g from the early times to the late ones",
			drift.Value)
	case math.Abs(g.Exponent) <= width+rounding:
		fit(GrowthLogarithmic, func([]float64) float64 { return 0 })
	case math.Abs(g.Exponent-1) <= width+rounding:
		fit(GrowthLinear, func([]float64) float64 { return 1 })
	case math.Abs(g.Exponent-1) <= leastDrift:
		g.Note = fmt.Sprintf("an exponent of %.4f could be a power, or a line that is still setting in", g.Exponent)
	case g.Exponent > leastPower: // Refitting the exponent carries its error over.
		fit(GrowthPower, func(y []float64) float64 { return stats.RiseExponent(times, y) })
	default:
		g.Note = fmt.Sprintf("an exponent of %.3f could be a small power or a power of ln t", g.Exponent)
	}
}

// lastDecades returns up to n points that end with the last, a decade or more apart.
func lastDecades(times, values []float64, n int) (t, y []float64) {
	const decade = 10 * (1 - 1e-9)
	for i := len(times) - 1; i >= 0 && times[i] > 0 && len(t) < n; i-- {
		if len(t) == 0 || times[i]*decade <= t[0] {
			t, y = slices.Insert(t, 0, times[i]), slices.Insert(y, 0, values[i])
		}
	}
	return t, y
}

func validateCurves(times []float64, curves [][]float64) error {
	for i, t := range times {
		if !numeric.Finite(t) || i > 0 && t <= times[i-1] {
			return fail.Param("times", t, "must be finite and increasing")
		}
	}
	for _, y := range curves {
		if len(y) != len(times) || slices.ContainsFunc(y, func(v float64) bool { return !numeric.Finite(v) }) {
			return fail.Invalid("a curve needs one finite value for each of its %d times", len(times))
		}
	}
	return nil
}

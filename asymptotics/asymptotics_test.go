package asymptotics_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func logDraw(t *rapid.T, name string, lo, hi float64) float64 {
	return proptest.LogUniform(lo, hi).Draw(t, name)
}

// drawDelta comes as near to ½ as to 0.
func drawDelta(t *rapid.T) float64 {
	gap := logDraw(t, "gap", 1e-7, 0.25)
	if rapid.Bool().Draw(t, "high") {
		return 0.5 - gap
	}
	return gap
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func integral(f func(float64) float64, breaks ...float64) float64 {
	return must(numeric.Integral(f, 1e-13, breaks...))
}

func near(t *rapid.T, name string, got, want, tolerance float64) {
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)) {
		t.Fatalf("%s = %.15g, want %.15g", name, got, want)
	}
}

func TestAdatronConstantsMatchQuadrature(t *testing.T) {
	c0 := math.Sqrt(2 / math.Pi)
	rapid.Check(t, func(t *rapid.T) {
		eta, delta := logDraw(t, "eta", 1e-3, 2.9), drawDelta(t)
		law := must(asymptotics.AdatronMyopic(eta, delta, 0))
		near(t, "erf(z/√2)", math.Erf(law.Z/math.Sqrt2), 1-2*delta, 1e-12)
		near(t, "Φ(−z)", numeric.NormalCDF(-law.Z), delta, 1e-12)
		c := c0 * integral(func(a float64) float64 {
			return eta*a*numeric.NormalPDF(a) - eta*eta*a*a*numeric.NormalCDF(-a)/2
		}, 0, law.Z)
		missed := integral(func(a float64) float64 { return numeric.NormalCDF(-a) }, law.Z, law.Z+3, 20)
		near(t, "t ε", law.Error, 1/(math.Pi*c), 1e-11)
		near(t, "K°", law.Threshold, law.Z/c, 1e-11)
		near(t, "cost", law.Cost, c0*(missed+delta*law.Z)/c, 1e-11)
		if !(law.Mistakes > 0 && law.Queries > 0 && law.LogErrorPerQuery < 0) {
			t.Fatalf("wrong signs in %+v", law)
		}
	})
}

func logisticLaw(eta, delta float64) (asymptotics.Law, error) {
	return asymptotics.Of(myopic(model.Logistic{}, eta, delta, model.Noise{}), nil)
}

func TestLogisticScaleSolvesItsEquation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		eta, delta := logDraw(t, "eta", 1e-2, 100), drawDelta(t)
		law := must(logisticLaw(eta, delta))
		scale, z := law.Value("s"), -numeric.NormalQuantile(delta)
		excess := func(s float64) float64 {
			return s*(1-2*delta) - eta*integral(func(a float64) float64 {
				return math.Pow(model.Logistic{}.Gain(s*a), 2) * numeric.NormalCDF(a)
			}, -z, 0, z/8, z)
		}
		// The sides cross at S, and nowhere else on a wide grid.
		for _, factor := range []float64{1 + 1e-10, 1.1, 2, 10} {
			if !(excess(scale/factor) < 0 && excess(scale*factor) > 0) {
				t.Fatalf("no sign change within a factor %g of S = %g", factor, scale)
			}
		}
		mistakes := law.Value("mistakes_coefficient")
		near(t, "cost", law.Value("cost_coefficient"), mistakes+delta*law.Value("queries_coefficient"), 1e-13)
		// The mistakes are part of all wrong predictions, ∫ε dt.
		if !(law.Value("norm_coefficient") > 0 && 0 < mistakes && mistakes < 1.5*law.Value("error_coefficient")) {
			t.Fatalf("out of order: %+v", law)
		}
	})
}

func TestExtremesGiveNumbersOrReasons(t *testing.T) {
	for _, eta := range []float64{1e-30, 1e-6, 2, 3, 3.0001, 1e6, 1e30} {
		for _, delta := range []float64{1e-300, 1e-30, 0.1, math.Nextafter(0.5, 0)} {
			best, errBest := asymptotics.BestKOverT(eta, delta, 0)
			logistic, errLogistic := logisticLaw(eta, delta)
			err, cost := errors.Join(errBest, errLogistic), logistic.Value("cost_coefficient")
			if err != nil || !(best.Cost > 0 && cost > 0) || !numeric.Finite(best.Cost+cost) {
				t.Errorf("η = %g, Δ = %g: %+v, %+v, %v", eta, delta, best, logistic, err)
			}
		}
	}
}

func second[T any](_ T, err error) error { return err }

func TestNoLawSaysWhy(t *testing.T) {
	lawUnder := func(rule model.Rule, policy model.Policy) error {
		p := model.Problem{Rule: rule, Policy: policy, Eta: 3, Delta: 0.1, Q0: 1}
		return second(asymptotics.Of(p, func() (float64, error) { return 1, nil }))
	}
	for _, c := range []struct {
		err, kind error
		reason    string
	}{
		{second(asymptotics.AdatronMyopic(1, 0.5, 0)), model.ErrNoAnswer, "never queries"},
		{second(logisticLaw(1, 0)), model.ErrNoAnswer, "labels are free"},
		{second(asymptotics.AdatronMyopic(6, 0.1, 0)), model.ErrNoAnswer, "is not positive"},
		{second(asymptotics.KOverT(2, 0.1, 0, 7.8)), model.ErrNoAnswer, "stalls"},
		{second(asymptotics.BestKOverT(2, 0, 0)), model.ErrNoAnswer, "labels are free"},
		{lawUnder(model.Adatron{}, model.Inner{K: 1}), model.ErrNoAnswer, "overshoots"},
		{lawUnder(model.Logistic{}, model.All{}), model.ErrNoAnswer, "logistic"},
		{second(asymptotics.AdatronMyopic(math.NaN(), 0.1, 0)), model.ErrInvalid, "eta"},
		{second(asymptotics.CriticalKOverT(1, -1, 0)), model.ErrInvalid, "delta"},
		{second(asymptotics.KOverT(1, 0.1, 0, math.Inf(1))), model.ErrInvalid, "finite"},
	} {
		if !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.reason) {
			t.Errorf("got %v, want %v with %q", c.err, c.kind, c.reason)
		}
	}
}

func ExampleBestKOverT() {
	myopic, _ := asymptotics.AdatronMyopic(2, 0.4, 0)
	best, _ := asymptotics.BestKOverT(2, 0.4, 0)
	fmt.Printf("the myopic policy costs %.3f ln t, and |ω| < %.3f/t costs %.4f ln t\n",
		myopic.Cost, best.Threshold, best.Cost)
	// Output: the myopic policy costs 18.759 ln t, and |ω| < 8.094/t costs 2.7829 ln t
}

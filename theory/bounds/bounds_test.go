package bounds

import (
	"context"
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func across(t *rapid.T, name string, lo, hi float64) float64 {
	return proptest.LogUniform(lo, hi).Draw(t, name)
}

func drawBound(t *rapid.T, methods ...Method) Bound {
	small := across(t, "rarity", 1e-12, 0.5)
	return Bound{
		Method:    rapid.SampledFrom(methods).Draw(t, "method"),
		ClassSize: rapid.SampledFrom([]float64{1, 7, 1e30}).Draw(t, "size"),
		TwoSided:  rapid.Bool().Draw(t, "two-sided"),
		Risk: rapid.SampledFrom([]float64{small, 1 - small, across(t, "risk", 0.01, 1), 0.5, 0, 1}).Draw(t,
			"which"),
	}
}

// tailOrZero takes a tail that is too small to report for 0.
func tailOrZero(t *rapid.T, b Bound, n int64, epsilon float64) float64 {
	tail, err := b.Tail(n, epsilon)
	if err != nil && !errors.Is(err, model.ErrNoAnswer) || !(0 <= tail && tail <= 1) {
		t.Fatalf("Tail(%d, %g) = %g, %v", n, epsilon, tail, err)
	}
	return tail
}

func TestSharperBoundsAreSharper(t *testing.T) {
	const tol = 1e-11 // The relative accuracy of a tail.
	rapid.Check(t, func(t *rapid.T) {
		b, n := drawBound(t, Hoeffding), int64(across(t, "n", 1, 1e12))
		epsilon := across(t, "z", 0.1, 40) * math.Sqrt((b.Risk*(1-b.Risk)+1/float64(n))/float64(n))
		for _, pair := range [][2]Method{{Binomial, KL}, {KL, Hoeffding}, {ClopperPearson, KLInverse},
			{KLInverse, Hoeffding}} {
			sharp, loose := b, b
			sharp.Method, loose.Method = pair[0], pair[1]
			if low, high := tailOrZero(t, sharp, n, epsilon), tailOrZero(t, loose, n, epsilon); low > high*(1+tol) {
				t.Fatalf("%s gives %g, above the %g of %s", pair[0], low, high, pair[1])
			}
		}
	})
}

func TestEpsilonIsTheLeastThatServes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, n, tail := drawBound(t,
			Methods()...), int64(across(t, "n", 1, 1e12)), math.Exp(-across(t, "log tail", 0.1, 690))
		epsilon, err := b.Epsilon(n, tail)
		if err != nil {
			t.Fatal(err)
		}
		if got := tailOrZero(t, b, n, max(epsilon, minEpsilon)); got > tail {
			t.Fatalf("ε = %g has the tail %g, above %g", epsilon, got, tail)
		}
		if epsilon > 0 && tailOrZero(t, b, n, epsilon*(1-1e-10)) <= tail {
			t.Fatalf("less than ε = %g serves", epsilon)
		}
	})
}

func TestSamplesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, n, tail := drawBound(t,
			Hoeffding), int64(across(t, "n", 1, 1e12)), math.Exp(-across(t, "log tail", 0.1, 690))
		epsilon, err := b.Epsilon(n, tail)
		if err != nil {
			t.Fatal(err)
		}
		if back, err := b.Samples(t.Context(), epsilon, tail); back != n {
			t.Fatalf("n = %d gives ε = %g, which gives n = %d, %v", n, epsilon, back, err)
		}
	})
}

func TestEveryLargerSampleServes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, epsilon, tail := drawBound(t, Methods()...), across(t, "epsilon", 0.01, 0.5), across(t, "tail", 1e-20, 0.9)
		n, err := b.Samples(t.Context(), epsilon, tail)
		if err != nil {
			t.Fatal(err)
		}
		if n > 1 && tailOrZero(t, b, n-1, epsilon) <= tail {
			t.Fatalf("n = %d is not the least", n)
		}
		for more := range int64(4 / epsilon) { // Past the teeth of an exact tail.
			if got := tailOrZero(t, b, n+more, epsilon); got > tail {
				t.Fatalf("n = %d, but at %d the tail is %g", n, n+more, got)
			}
		}
	})
}

// Each side of the mean takes its own path through the continued fraction.
func TestBinomialMassesAddUp(t *testing.T) {
	const n, p = 30, 0.37
	c, mass, sum := newCoin(numeric.Decimal(p)), math.Pow(1-p, n), 0.0
	for k := range int64(n + 1) {
		sum += mass
		mass *= float64(n-k) / float64(k+1) * p / (1 - p)
		if got := math.Exp(c.logAtMost(k, n)); !(math.Abs(got/sum-1) < 1e-13) {
			t.Errorf("P(X ≤ %d) = %g, want %g", k, got, sum)
		}
	}
}

func TestAFractionKeepsItsCount(t *testing.T) {
	// One mistake in three, at a true risk of ½: (1 + 3)/8.
	got, err := Bound{Method: ClopperPearson, Risk: 1.0 / 3}.Tail(3, 1.0/6)
	if err != nil || !(math.Abs(got-0.5) < 1e-14) {
		t.Errorf("got %g, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	tailErr := func(b Bound, n int64, epsilon float64) error { _, err := b.Tail(n, epsilon); return err }
	samplesErr := func(ctx context.Context, m Method, epsilon, tail float64) error {
		_, err := Bound{Method: m, Risk: 0.5}.Samples(ctx, epsilon, tail)
		return err
	}
	for name, c := range map[string]struct{ got, want error }{
		"unknown method":     {tailErr(Bound{Method: "wald"}, 10, 0.1), model.ErrInvalid},
		"NaN risk":           {tailErr(Bound{Risk: math.NaN()}, 10, 0.1), model.ErrInvalid},
		"half a classifier":  {tailErr(Bound{ClassSize: 1.5}, 10, 0.1), model.ErrInvalid},
		"width of a coin":    {tailErr(Bound{Method: KL, Width: 2}, 10, 0.1), model.ErrInvalid},
		"no samples":         {tailErr(Bound{}, 0, 0.1), model.ErrInvalid},
		"NaN epsilon":        {tailErr(Bound{}, 10, math.NaN()), model.ErrInvalid},
		"underflow":          {tailErr(Bound{}, 1e6, 0.1), model.ErrNoAnswer},
		"tail of 1":          {samplesErr(t.Context(), Hoeffding, 0.1, 1), model.ErrInvalid},
		"too many samples":   {samplesErr(t.Context(), Hoeffding, 1e-6, 0.05), model.ErrNoAnswer},
		"far too many":       {samplesErr(t.Context(), Binomial, 1e-30, 0.05), model.ErrNoAnswer},
		"too long a search":  {samplesErr(t.Context(), Binomial, 1e-5, 0.05), model.ErrNoAnswer},
		"a cancelled search": {samplesErr(cancelled, Binomial, 1e-3, 0.05), context.Canceled},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

package search_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/internal/proptest"
)

func scan(t rapid.TB, f func(x []float64) float64, parameters ...search.Parameter) search.Trial {
	trials, err := search.Scan(parameters, 0.1, func(points [][]float64) (values []float64, _ error) {
		for _, x := range points {
			values = append(values, f(x))
		}
		return values, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return trials[0]
}

func minimize(t rapid.TB, f func(x []float64) search.Outcome, parameters ...search.Parameter) []float64 {
	best, err := search.Minimize(parameters, 1e-7, func(points [][]float64, _ bool) (all []search.Outcome, _ error) {
		for _, x := range points {
			all = append(all, f(x))
		}
		return all, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return best
}

// valley is least at the share low of its edge, and level from the edge on. It has no value at 0.
func valley(x, edge, low float64) float64 {
	u := min(x/edge, 1)
	return 1 + (u-low)*(u-low) + 0*math.Log(x)
}

func TestAValleyAtTheFootOfAPlateauIsFoundInAnyRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		edge := math.Pow(10, proptest.Uniform(-7, 5).Draw(t, "edge"))
		low := proptest.Uniform(0.1, 0.98).Draw(t, "low")
		p := search.Between("x", 0, edge*math.Pow(10, proptest.Uniform(0, 12).Draw(t, "decades")))
		if rapid.Bool().Draw(t, "open") {
			p = search.Parameter{Values: []float64{0.01, 10}, Range: true, Open: true}
		}
		x := minimize(t, func(x []float64) search.Outcome {
			return search.Outcome{Value: valley(x[0], edge, low), Excess: math.Inf(-1)}
		}, p)
		if got := x[0] / edge; math.Abs(got-low) > 2e-3 {
			t.Fatalf("in %v it found %g of the edge, want %g", p.Values, got, low)
		}
	})
}

func TestScanFindsTwoScalesOfEitherSign(t *testing.T) {
	f := func(x []float64) float64 { return 2 - math.Exp(-math.Pow(x[0]/3-1, 2)-math.Pow(x[1]/0.02+1, 2)) + x[2] }
	best := scan(t, f, search.Between("a", 0, 1e4), search.Between("b", -1e3, 1e3),
		search.Parameter{Values: []float64{0, 1}})
	if best.Value > 1.01 {
		t.Errorf("got %v, want the value 1 at 3, -0.02, 0", best)
	}
}

func TestScanWithoutAnyValueSaysSo(t *testing.T) {
	best := scan(t, func([]float64) float64 { return math.NaN() }, search.Between("x", 0, 1))
	if !math.IsNaN(best.Value) {
		t.Errorf("got %v", best)
	}
}

// The least 1/a + 4/b with a + b ≤ 3c is 3/c, at a = c and b = 2c.
func TestMinimizeMeetsABudget(t *testing.T) {
	for _, c := range []float64{1e-4, 0.7, 300} {
		f := func(x []float64) search.Outcome {
			return search.Outcome{Value: 1/x[0] + 4/x[1], Excess: math.Log((x[0] + x[1]) / (3 * c))}
		}
		x := minimize(t, f, search.Between("a", 1e-6, 1e6), search.Between("b", 0, 1e4))
		if got := f(x); math.Abs(got.Value*c/3-1) > 1e-5 || math.Abs(got.Excess) > 2e-9 {
			t.Errorf("c = %g: got %v, with %+v", c, x, got)
		}
	}
}

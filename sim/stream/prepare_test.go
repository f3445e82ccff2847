package stream_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

func prepare(t rapid.TB, data stream.Data, steps string) stream.Data {
	t.Helper()
	prepared, err := stream.Prepare(data, steps)
	if err != nil {
		t.Fatal(err)
	}
	return prepared
}

func TestStepsByHand(t *testing.T) {
	data := stream.Data{Features: 3, Positive: make([]bool, 3), X: []float64{0, 7, 4, 2, 7, 2, 4, 7, 0}}
	s := math.Sqrt(1.5)
	for steps, want := range map[string][]float64{
		"none":                data.X,
		"centre":              {-2, 2, 0, 0, 2, -2},
		"Standardize":         {-s, s, 0, 0, s, -s},
		"standardise, unit":   {-1, 1, 0, 0, 1, -1},
		"centre,unit,bias":    {-1, 1, 1, 0, 0, 1, 1, -1, 1},
		"centre,bias,centre":  {-2, 2, 0, 0, 2, -2},
		"unit,unit,none,unit": prepare(t, data, "unit").X,
	} {
		if diff := cmp.Diff(want, prepare(t, data, steps).X, cmpopts.EquateApprox(0, 1e-14)); diff != "" {
			t.Errorf("%s: %s", steps, diff)
		}
	}
}

func TestOnlyTheMeanRowBecomesZero(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// The first row is the mean, in decimals that floats only approach. The second is a billionth from it.
		centre := rapid.SliceOfN(rapid.IntRange(-1000, 1000), 2, 2).Draw(t, "tenths")
		data := stream.Data{Features: 2}
		add := func(dx, dy, nudge float64) {
			data.X = append(data.X, (float64(centre[0])+dx)/10+nudge, (float64(centre[1])+dy)/10)
			data.Positive = append(data.Positive, true)
		}
		add(0, 0, 0)
		add(0, 0, 1e-9)
		add(0, 0, -1e-9)
		for i := range rapid.IntRange(1, 2000).Draw(t, "pairs") {
			add(float64(1+i%7), float64(i%5), 0)
			add(-float64(1+i%7), -float64(i%5), 0)
		}
		for _, steps := range []string{"standardise,unit", "centre,unit", "whiten,unit"} {
			got := prepare(t, data, steps)
			if d := got.Features; floats.Norm(got.X[:d], 2) != 0 || floats.Norm(got.X[d:2*d], 2) == 0 {
				t.Fatalf("%s: the first two rows are %v", steps, got.X[:2*d])
			}
		}
	})
}

func TestDefaultIgnoresUnitsAndConstantColumns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := drawData(t)
		scale := math.Pow10(rapid.IntRange(-290, 290).Draw(t, "power"))
		constant := rapid.SampledFrom([]float64{0, 0.1, -1e300}).Draw(t, "constant")
		changed := stream.Data{Features: data.Features + 1, Positive: data.Positive}
		for row := range slices.Chunk(data.X, data.Features) {
			changed.X = append(append(changed.X, constant, scale*(row[0]+3)), row[1:]...)
		}
		want, got := prepare(t, data, stream.DefaultSteps), prepare(t, changed, stream.DefaultSteps)
		if !floats.EqualApprox(want.X, got.X, 1e-9) {
			t.Fatalf("got %v, want %v", got.X, want.X)
		}
		for row := range slices.Chunk(got.X, got.Features) {
			if length2 := floats.Dot(row, row); !(math.Abs(length2-float64(got.Features)) < 1e-12) {
				t.Fatalf("a row has |x|² = %g at d = %d", length2, got.Features)
			}
		}
	})
}

func TestWhiteningKeepsTheLeadingComponents(t *testing.T) {
	const rows = 500
	data := noisy(1, rows, 4)
	for row := range slices.Chunk(data.X, 4) {
		row[0], row[3] = 1000*row[0]+5, row[1]+row[2] // rank 3, with the first column far ahead
	}
	for steps, d := range map[string]int{"whiten": 3, "whiten:9": 3, "whiten:2": 2, "whiten:1": 1} {
		got := prepare(t, data, steps)
		if got.Features != d {
			t.Fatalf("%s kept %d components, want %d", steps, got.Features, d)
		}
		x := mat.NewDense(rows, d, got.X)
		var scatter mat.Dense
		scatter.Mul(x.T(), x)
		if !mat.EqualApprox(&scatter, mat.NewDiagDense(d, slices.Repeat([]float64{rows}, d)), 1e-6) {
			t.Errorf("%s: XᵀX = %v, want %d I", steps, mat.Formatted(&scatter), rows)
		}
		first := mat.NewDense(rows, 4, prepare(t, data, "standardise").X).ColView(0)
		var correlations mat.VecDense
		correlations.MulVec(x.T(), first)
		if kept := correlations.Norm(2) / rows; !(kept > 0.9999) {
			t.Errorf("%s: the components have correlation %g with the widest column", steps, kept)
		}
	}
}

func TestPrepareRefusals(t *testing.T) {
	flat := stream.Data{Features: 1, X: []float64{3, 3}, Positive: []bool{true, false}}
	for steps, data := range map[string]stream.Data{
		"":            flat,
		"scale":       flat,
		"whiten:0":    noisy(1, 5, 2),
		"standardise": flat,
		"whiten":      noisy(1, 2, 2501),
		"unit":        {Features: 1, X: []float64{math.Inf(1)}, Positive: []bool{true}},
	} {
		if _, err := stream.Prepare(data, steps); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%q: got %v, want bad input", steps, err)
		}
	}
}

func TestWhiteningKeepsEveryRealComponentAndNoRounding(t *testing.T) {
	const rows = 300
	for name, c := range map[string]struct {
		mix  func(x []float64)
		rank int
	}{
		"units far apart":        {func(x []float64) { x[1], x[2] = 1e40*x[1], 1e-9*x[2] }, 3},
		"a start and an end":     {func(x []float64) { x[0], x[1] = 1.7e9+1e8*x[1]+x[0], 1.7e9+1e8*x[1] }, 3},
		"a sum with an offset":   {func(x []float64) { x[2] = 1e7 + x[0] + x[1] }, 2},
		"the same in other unit": {func(x []float64) { x[2] = 1e12 / 3 * x[1] }, 2},
	} {
		data := noisy(1, rows, 3)
		signal := mat.VecDenseCopyOf(mat.NewDense(rows, 3, prepare(t, data, "standardise").X).ColView(0))
		for row := range slices.Chunk(data.X, 3) {
			c.mix(row)
		}
		got := prepare(t, data, "whiten")
		var correlations mat.VecDense
		correlations.MulVec(mat.NewDense(rows, got.Features, got.X).T(), signal)
		if kept := correlations.Norm(2) / rows; got.Features != c.rank || !(math.Abs(kept-1) < 1e-6) {
			t.Errorf("%s: %d components hold %g of the first feature; want %d and all", name, got.Features, kept,
				c.rank)
		}
	}
}

func TestAColumnThatVariesOnlyByRoundingIsConstant(t *testing.T) {
	data := noisy(1, 200, 3)
	for row := range slices.Chunk(data.X, 3) {
		row[1] = (row[0]/7 + 1e3) - row[0]/7*(1-1e-13) // 1000, to a few units in the last place
		row[2] = 1e3 + 1e-8*row[2]                     // small, but far above rounding
	}
	for _, steps := range []string{"centre", "standardise", "whiten"} {
		if got := prepare(t, data, steps).Features; got != 2 {
			t.Errorf("%s keeps %d columns, want 2", steps, got)
		}
	}
}

func TestAScalerRepeatsItsStepsOnOtherRows(t *testing.T) {
	data := noisy(1, 40, 5)
	for _, steps := range []string{"none", stream.DefaultSteps, "centre,whiten:2,bias"} {
		scaler, want, err := stream.FitScaler(data, steps)
		if err != nil {
			t.Fatal(err)
		}
		got, err := scaler.Apply(stream.Data{Features: 5, X: data.X[:10], Positive: data.Positive[:2]})
		if err != nil || !slices.Equal(got.X, want.X[:2*want.Features]) {
			t.Errorf("%s: two rows alone become %v (%v), and among the others %v", steps, got.X, err,
				want.X[:len(got.X)])
		}
	}
}

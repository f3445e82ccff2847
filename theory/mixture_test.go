package theory_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/modeltest"
	"github.com/margincheck/margincheck/theory"
)

func TestMixturesMatchTheReference(t *testing.T) {
	cases, err := reference.Load[[]reference.LimitCase]("structured.json")
	if err != nil {
		t.Fatal(err)
	}
	compared := 0
	for _, c := range cases {
		if c.Mixture == nil {
			continue
		}
		p, err := c.Problem(t.Context(), 10)
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range c.Rows {
			got := limitAt(t, p, row["t"])
			for _, q := range []model.Quantity{model.Norm2, model.Error, model.Queries, model.Mistakes} {
				compared++
				if !(math.Abs(got.Get(q)-row[q.String()]) <= 1e-8*got.Get(q)+1e-11) || !math.IsNaN(got.Overlap) {
					t.Errorf("%v: got %+v, want %v", c.Setting, got, row)
				}
			}
		}
	}
	if compared != 36 {
		t.Errorf("compared %d values, want 36", compared)
	}
}

// imageLike has 8 components, and variances that fall as a power, with a quarter of their sum in one direction.
func imageLike(n int) *model.Mixture {
	r := rand.New(rand.NewPCG(1, 2))
	m := &model.Mixture{Means: make([][]float64, 8)}
	for i := range n {
		m.Variances = append(m.Variances, float64(n)/4*math.Pow(float64(i+1), -1.24))
		sign := r.NormFloat64()
		for k := range m.Means {
			m.Means[k] = append(m.Means[k],
				math.Sqrt(m.Variances[i])*(sign*float64(k)/4+0.1*r.NormFloat64())/float64(i+1))
		}
	}
	for range m.Means {
		m.Weights = append(m.Weights, 1.0/8)
	}
	return m
}

func TestMixtureHasALimitAsTheStartShrinks(t *testing.T) {
	p := model.Problem{
		Rule: model.Perceptron{}, Policy: model.Inner{K: 0.7}, Eta: 1, Delta: 0.2, Q0: 1e-12, Mixture: imageLike(8),
	}
	near := limitAt(t, p, 3)
	p.Q0 = 1e-30
	if nearer := limitAt(t, p, 3); !(math.Abs(near.Cost/nearer.Cost-1) < 1e-8) {
		t.Errorf("from q0 = 1e-12: %+v; from 1e-30: %+v", near, nearer)
	}
}

// doubled is the same mixture, written with each direction and each component twice.
func doubled(m *model.Mixture) *model.Mixture {
	twice := &model.Mixture{Variances: slices.Repeat(m.Variances, 2), Weights: slices.Repeat(m.Weights, 2)}
	floats.Scale(0.5, twice.Weights)
	for _, row := range slices.Repeat(m.Means, 2) {
		row = slices.Repeat(row, 2)
		floats.Scale(1/math.Sqrt2, row)
		twice.Means = append(twice.Means, row)
	}
	return twice
}

func TestMixtureEqualsItsCopyInTwiceTheDirections(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := modeltest.Problem(model.VaryingRate|model.Decaying).Draw(t, "problem")
		p.M0, p.Mixture = 0, proptest.Mixture().Draw(t, "mixture")
		if p.Validate() != nil {
			p.Policy = model.None{} // in place of an oracle
		}
		one, err := theory.Limit(context.Background(), p, []float64{0.1})
		p.Mixture = doubled(p.Mixture)
		other, otherErr := theory.Limit(context.Background(), p, []float64{0.1})
		if err != nil || otherErr != nil {
			t.Fatal(err, otherErr)
		}
		diff := cmp.Diff(one.Points, other.Points, cmpopts.EquateApprox(1e-8, 1e-11), cmpopts.EquateNaNs())
		if diff != "" {
			t.Fatal(diff)
		}
	})
}

// Under all, Hebb's rule with decay settles at w̄ = η√n μ/γ and P = η²v/2γ. Explicit steps could never get so far.
func TestStiffMixtureSettles(t *testing.T) {
	m := imageLike(40)
	p := model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: 0.7, Decay: 3, Q0: 1, Mixture: m}
	var want float64
	for i, v := range m.Variances {
		var mean float64
		for k, weight := range m.Weights {
			mean += weight * m.Means[k][i]
		}
		want += p.Eta * p.Eta * (mean*mean/(p.Decay*p.Decay) + v/(2*p.Decay)/float64(len(m.Variances)))
	}
	if got := limitAt(t, p, 1e9).Norm2; !(math.Abs(got/want-1) < 1e-9) {
		t.Errorf("q is %.12g, want %.12g", got, want)
	}
}

func TestMixtureWithAVastVarianceIsSolved(t *testing.T) {
	m := imageLike(40)
	m.Variances[39] = 1e8
	p := model.Problem{Rule: model.Adatron{}, Policy: model.All{}, Eta: 1e-7, Q0: 1, Mixture: m}
	limit, err := theory.Limit(t.Context(), p, []float64{1e7})
	if err != nil || !(limit.Errors[0].Error < 1e-7) || !(limit.Points[0].Error < 0.45) {
		t.Errorf("got %+v, %v", limit, err)
	}
}

func TestMixtureRefusesWhatNeedsATeacher(t *testing.T) {
	for name, change := range map[string]func(*model.Problem){
		"an oracle":           func(p *model.Problem) { p.Policy = model.MyopicCost(0.1, model.Noise{}) },
		"an undeclared one":   func(p *model.Problem) { p.Policy = model.PolicyFunc(model.All{}.Prob) },
		"a rule that reads m": func(p *model.Problem) { p.Rule = model.KinouchiCaticha{} },
		"an overlap":          func(p *model.Problem) { p.M0 = 0.1 },
	} {
		p := adatronWith(model.All{})
		p.Mixture = imageLike(2)
		change(&p)
		if _, err := theory.Limit(t.Context(), p, []float64{1}); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%s: got %v, want bad input", name, err)
		}
	}
}

func BenchmarkLimitOfAMixture(b *testing.B) {
	for name, p := range map[string]model.Problem{
		"adatron":    {Rule: model.Adatron{}, Policy: model.KOverT{K: 0.4}, Eta: 2, Q0: 1},
		"logistic":   {Rule: model.Logistic{}, Policy: model.Inner{K: 0.7}, Eta: 1, Q0: 1},
		"perceptron": {Rule: model.Perceptron{}, Policy: model.Random{P: 0.3}, Eta: 1, Q0: 1e-12},
	} {
		p.Mixture = imageLike(784)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := theory.Limit(b.Context(), p, []float64{6}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

package margin

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mat"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// site is a learner at the point y of the axes, at t = 1.
type site struct {
	*Learner
	y Vector
}

func (s site) at(y []float64) *Student {
	student := s.At(State(s.Problem, 1, y))
	return &student
}

// eachSite covers each kind of gain, with and without noise, on both sides of θ = π/2 and of q = 1.
func eachSite(t *testing.T, test func(t *testing.T, s site, student *Student)) {
	for _, noise := range []model.Noise{{}, {Sigma: 0.4}, {Flip: 0.1, Sigma: 0.3}} {
		for _, rule := range []model.Rule{
			model.Adatron{}, model.Perceptron{}, model.Hebb{}, model.Logistic{}, model.Hinge{}, model.KinouchiCaticha{Noise: noise},
		} {
			l := NewLearner(model.Problem{Rule: rule, Noise: noise, Eta: 0.7, Q0: 2, Decay: 0.05, Rate: model.Anneal{Tau: 3, Power: 1}})
			for _, y := range []Vector{{0.4, -1.5, 1}, {-0.5, 0.3, 1}, {-3, -1, 1}, {-1, 4, 1}} {
				t.Run(fmt.Sprint(rule, noise, y), func(t *testing.T) { test(t, site{l, y}, site{l, y}.at(y[:])) })
			}
		}
	}
}

func requireNear[T any](t *testing.T, got, want T, tolerance float64) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(tolerance, tolerance)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// differences returns the derivatives of f along each coordinate.
func differences(y []float64, outputs int, f func(dst, y []float64)) (columns [][]float64) {
	jacobian := mat.NewDense(outputs, len(y), nil)
	fd.Jacobian(jacobian, f, y, &fd.JacobianSettings{Formula: fd.Central})
	for k := range y {
		columns = append(columns, mat.Col(nil, k, jacobian))
	}
	return columns
}

func TestABandHasTheDerivativesOfItsValue(t *testing.T) {
	const lo, hi = 0.02, 1.3
	eachSite(t, func(t *testing.T, s site, student *Student) {
		// The last coordinate stands for the upper edge.
		want := differences(append(s.y[:Mistakes:Mistakes], hi), Axes, func(dst, y []float64) {
			var r Rates
			moved := s.at(y)
			moved.AddBand(&r, lo*student.Root/moved.Root, y[Mistakes]*student.Root/moved.Root, &fineRule)
			moved.AddUnqueried(&r)
			copy(dst, r.Value[:])
		})
		var r Rates
		student.AddBand(&r, lo, hi, &fineRule)
		student.AddRuleChange(&r, 1, s.y, lo, hi, &fineRule)
		student.AddUnqueried(&r)
		byEdge := student.ByEdge(hi)
		requireNear(t, [][]float64{r.ByAngle[:], r.ByNorm[:], r.ByQueries[:], byEdge[:]}, want, 1e-6)
	})
}

func TestABandOfAllMarginsIsTheSumOfThinOnes(t *testing.T) {
	eachSite(t, func(t *testing.T, _ site, student *Student) {
		var whole, parts Rates
		student.AddBand(&whole, 0, math.Inf(1), &fineRule)
		for u := 0.0; u < 9; {
			next := min(u+0.05, student.NextKink(u))
			for j, node := range fineRule.Nodes {
				for i, rate := range student.ByEdge(u + (next-u)*node) {
					parts.Value[i] += (next - u) * fineRule.Weights[j] * rate
				}
			}
			u = next
		}
		requireNear(t, whole.Value, parts.Value, 1e-8)
	})
}

// The teacher's field is λ = u cos θ + v sin θ, for a normal v. A step G changes
// θ by G(½G cot θ − v), and ln q by G(2u + G).
func TestMomentsAreThoseOfAStep(t *testing.T) {
	const u = 0.3
	eachSite(t, func(t *testing.T, s site, student *Student) {
		noise, sin := s.Problem.Noise, 1/student.Cosec
		var want [8]float64
		for _, signed := range []float64{u, -u} {
			g := student.rate * student.Rule.Gain(student.Root*signed)
			for i := range want {
				integrand := func(v float64) float64 {
					agrees := numeric.NormalCDF((signed*student.Cot + v) * sin / noise.Sigma)
					angle, norm := g*(g*student.Cot/2-v)/sin, g*(2*signed+g)
					return numeric.NormalPDF(v) * (noise.Flip + (1-2*noise.Flip)*agrees) *
						[...]float64{angle * angle, angle * norm, norm * norm, angle * g * g, norm * g * g, g * g * g * g, angle, norm}[i]
				}
				edge := -signed * student.Cot
				want[i] += quad.Fixed(integrand, -14, edge, 100, nil, 0) + quad.Fixed(integrand, edge, 14, 100, nil, 0)
			}
		}
		var m Sample
		var products, sizes [6]float64
		student.Query(&m, u)
		student.SecondMoments(&products, &m)
		angle, norm := student.Drift(m.Moments())
		requireNear(t, append(products[:], angle, norm), want[:], 1e-10)
		student.SecondMomentSizes(&sizes, &m)
		for i, size := range sizes {
			if !(math.Abs(products[i]) <= size*(1+1e-12)) {
				t.Errorf("product %d is %g, beyond its size %g", i, products[i], size)
			}
		}
	})
}

// A loose bound would be right, but would slow the searches that it brackets.
func TestDecreaseBoundHoldsAndIsNearlyReached(t *testing.T) {
	for rule, reached := range map[model.Rule]float64{model.Adatron{}: 0.99, model.Hebb{}: 0.99, model.Perceptron{}: 0.49, model.Logistic{}: 0.49} {
		l := NewLearner(model.Problem{Rule: rule, Eta: 1e-3, Q0: 3})
		s := State(l.Problem, 0, []float64{-1, 0, 0})
		student, most := l.At(s), 0.0
		for u := 1e-3; u < 5; u += 0.01 {
			var m Sample
			student.Query(&m, u)
			most = max(most, student.AngleDecrease(m.Moments())/(l.DecreaseBound(s)*math.Exp(-3*m.a*m.a/8)))
		}
		if !(reached < most && most <= 1) {
			t.Errorf("%v reaches %g of its bound", rule, most)
		}
		if s.Overlap *= -1; !math.IsInf(l.DecreaseBound(s), 1) {
			t.Errorf("%v has a bound beyond θ = π/2", rule)
		}
	}
}

// The prices lie just inside each peak and dip of the function, where a band or a gap is about to close.
func TestEdgesAreWhereADenseScanFindsThem(t *testing.T) {
	var margins []float64
	for u := 1e-6; u < 6; u *= 1.01 {
		margins = append(margins, u)
	}
	eachSite(t, func(t *testing.T, _ site, student *Student) {
		f := Switching{MistakeCost: 0.3, Costate: 2, NormCostate: 0.2}
		var values []float64
		for _, u := range margins {
			values = append(values, f.At(student, u))
		}
		prices := []float64{0.01, 0.2}
		for i := 1; i+1 < len(values); i++ {
			if left, right := values[i]-values[i-1], values[i]-values[i+1]; left*right > 0 && math.Abs(left+right) > 1e-8 {
				prices = append(prices, values[i]-math.Copysign(1e-9, left))
			}
		}
		for _, f.Price = range prices {
			edges := f.AppendEdges([]float64{-1}, student)[1:]
			for i, u := range margins {
				if below, _ := slices.BinarySearch(edges, u); (below%2 == 1) != (values[i] > f.Price) || len(edges)%2 == 1 {
					t.Fatalf("at the price %g the edges are %g, but the function is %g at %g", f.Price, edges, values[i]-f.Price, u)
				}
			}
		}
		f.Price = 0.05
		requireNear(t, f.RoughDrift(student), f.Rates(student).Value, 2e-3)
	})
}

func TestASpectrumHasTheJacobianOfItsDrift(t *testing.T) {
	spectrum := NewSpectrum(model.Spectrum{Groups: []model.Group{{Variance: 3, Share: 1, Teacher: 2}, {Variance: 0.4, Share: 2, Teacher: 1}}})
	moments := Moments{Tangential: 0.3, Outward: 0.2, Inward: 0.5, Square: 0.7}
	s := site{NewLearner(model.Problem{Rule: model.Hebb{}, Eta: 1, Q0: 1}), Vector{-0.8, 0.3}}
	student := s.at(s.y[:])
	y := append(s.y[:], 0.3, 0.5, -0.1, 0.6) // Off the constraints, so that every sum counts.
	want := differences(y, len(y), func(dst, y []float64) { spectrum.Drift(dst, student, moments, y, spectrum.Sums(y)) })
	var j ode.Jacobian
	j.Reset(len(y), Axes, len(Sums{}))
	spectrum.Linearise(&j, student, moments, y)
	for k := Axes; k < len(y); k++ {
		got := make([]float64, len(y))
		got[k] = j.Diagonal[k]
		for hub, row := range j.Rows {
			for i, entry := range j.Columns[Axes+hub] {
				got[i] += entry * row[k]
			}
		}
		requireNear(t, got, want[k], 1e-8)
	}
}

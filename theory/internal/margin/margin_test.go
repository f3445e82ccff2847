package margin

import (
	"fmt"
	"math"
	"slices"
	"strings"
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
			model.Adatron{}, model.Perceptron{}, model.Hebb{}, model.Logistic{}, model.Hinge{},
			model.KinouchiCaticha{Noise: noise},
		} {
			l := NewLearner(model.Problem{
				Rule: rule, Noise: noise, Eta: 0.7, Q0: 2, Decay: 0.05, Rate: model.Anneal{Tau: 3, Power: 1},
			})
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
						[...]float64{
							angle * angle, angle * norm, norm * norm, angle * g * g, norm * g * g,
							g * g * g * g, angle, norm,
						}[i]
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
		requireNear(t, m.Tail, m.Wrong.Chance-noise.Flip, 1e-14)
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
	for rule, reached := range map[model.Rule]float64{
		model.Adatron{}: 0.99, model.Hebb{}: 0.99, model.Perceptron{}: 0.49, model.Logistic{}: 0.49,
		power{right: 2, wrong: 3, degree: 1}: 0.99, power{right: -2, wrong: 3, degree: 1}: 0.19,
		power{right: 3, wrong: -2, degree: 1}: 0.19,
	} {
		l := NewLearner(model.Problem{Rule: rule, Eta: 1e-4, Q0: 0.3})
		s := State(l.Problem, 0, []float64{-1, 0, 0})
		student, most := l.At(s), 0.0
		for u := 1e-3; u < 5; u += 0.01 {
			var m Sample
			student.Query(&m, u)
			most = max(most, student.AngleDecrease(m.Moments())/(l.DecreaseBound(s)*math.Exp(-3*m.a*m.a/8)))
		}
		if !(reached < most && most <= min(1.1*reached, 1)) {
			t.Errorf("%v reaches %g of its bound", rule, most)
		}
		if s.Overlap *= -1; !math.IsInf(l.DecreaseBound(s), 1) {
			t.Errorf("%v has a bound beyond θ = π/2", rule)
		}
	}
}

// The prices lie just inside each peak and dip of the function, where a band or a gap is about to close.
func TestEdgesAreWhereADenseScanFindsThem(t *testing.T) {
	eachSite(t, func(t *testing.T, _ site, student *Student) {
		var margins []float64
		for u := 1e-6; u < 6; u *= 1.01 {
			if margins = append(margins, u); student.NextKink(u) < 1.01*u {
				margins = append(margins, student.NextKink(u)*(1-1e-8), student.NextKink(u)*(1+1e-8))
			}
		}
		if edges := (Switching{}).AppendEdges(nil, student); len(edges) > 0 {
			t.Errorf("a tie selects %g", edges)
		}
		f := Switching{MistakeCost: 0.3, Costate: 2, NormCostate: 0.2}
		var values []float64
		for _, u := range margins {
			values = append(values, f.At(student, u))
		}
		prices := []float64{0.01, 0.2}
		for i := 1; i+1 < len(values); i++ {
			left, right := values[i]-values[i-1], values[i]-values[i+1]
			if left*right > 0 && math.Abs(left+right) > 1e-8 {
				prices = append(prices, values[i]-math.Copysign(1e-9, left))
			}
		}
		for _, f.Price = range prices {
			edges := f.AppendEdges([]float64{-1}, student)[1:]
			for i, u := range margins {
				below, _ := slices.BinarySearch(edges, u)
				if (below%2 == 1) != (values[i] > f.Price) || len(edges)%2 == 1 {
					t.Fatalf("at the price %g the edges are %g, but the function is %g at %g", f.Price,
						edges, values[i]-f.Price, u)
				}
			}
		}
		f.Price = 0.05
		requireNear(t, f.RoughDrift(student), f.Rates(student).Value, 2e-3)
	})
}

// At a small η, Adatron's gain in angle peaks at a = 1, which is u = tan θ.
func TestABandIsFoundAtTheFarthestMargins(t *testing.T) {
	l := NewLearner(model.Problem{Rule: model.Adatron{}, Eta: 1e-9, Q0: 1})
	for peak := 9.0; peak < 11.95; peak += 0.1 {
		student, f := site{Learner: l}.at([]float64{-math.Asinh(1 / peak), 0, 0}), Switching{Costate: 1}
		f.Price = f.At(student, peak-0.05)
		requireNear(t, f.AppendEdges(nil, student), []float64{peak - 0.05, peak + 0.05}, 1e-4)
	}
}

// Up to its kink the hinge rule raises q, the more the larger the margin. Beyond it, it seldom steps.
func TestDriftsCountEveryBand(t *testing.T) {
	l := NewLearner(model.Problem{Rule: model.Hinge{}, Eta: 0.5, Q0: 1})
	student := site{Learner: l}.at([]float64{-1, 0, 0})
	f := Switching{MistakeCost: 3, NormCostate: 1, Price: -0.1}
	edges := f.AppendEdges(nil, student)
	if len(edges) != 4 {
		t.Fatalf("the edges are %g", edges)
	}
	want := 2 * (numeric.NormalCDF(edges[1]) - numeric.NormalCDF(edges[0]) +
		numeric.NormalCDF(edges[3]) - numeric.NormalCDF(edges[2]))
	requireNear(t, []float64{f.Rates(student).Value[Queries], f.RoughDrift(student)[Queries]},
		[]float64{want, want}, 2e-3)
}

// power has the gain right·|h|^degree for h > 0, and wrong·|h|^degree otherwise.
type power struct{ right, wrong, degree float64 }

func (p power) Loss(h float64) float64 { return -h * p.Gain(h) / (1 + p.degree) }
func (p power) GainDegree() float64    { return p.degree }
func (p power) Kinks() []float64       { return nil }
func (p power) Gain(h float64) float64 {
	if h > 0 {
		return p.right * math.Pow(h, p.degree)
	}
	return p.wrong * math.Pow(-h, p.degree)
}

func TestARootIsIntegratedDownToZero(t *testing.T) {
	l := NewLearner(model.Problem{Rule: power{right: 1, wrong: 1, degree: 0.25}, Eta: 1, Q0: 1})
	var r Rates
	site{Learner: l}.at([]float64{0, 0, 0}).AddBand(&r, 0, math.Inf(1), &fineRule)
	requireNear(t, r.Value[Norm], math.Pow(2, 0.25)*math.Gamma(0.75)/math.SqrtPi, 1e-9) // E √|u|
}

func TestTheNormHasARange(t *testing.T) {
	for q, good := range map[float64]bool{0.9e-100: false, 1e-100: true, 1e100: true, 1.1e100: false} {
		if err := CheckNorm(model.State{Norm2: q}); (err == nil) != good || !good &&
			!strings.Contains(err.Error(), "1e-100 to 1e+100") {
			t.Errorf("q = %g: got %v", q, err)
		}
	}
}

func TestASpectrumHasTheJacobianOfItsDrift(t *testing.T) {
	spectrum := NewSpectrum(model.Spectrum{
		Groups: []model.Group{{Variance: 3, Share: 1, Teacher: 2}, {Variance: 0.4, Share: 2, Teacher: 1}},
	})
	moments := Moments{Tangential: 0.3, Outward: 0.2, Inward: 0.5, Square: 0.7}
	s := site{NewLearner(model.Problem{Rule: model.Hebb{}, Eta: 1, Q0: 1}), Vector{-0.8, 0.3}}
	student := s.at(s.y[:])
	y := append(s.y[:], 0.3, 0.5, -0.1, 0.6) // Off the constraints, so that every sum counts.
	want := differences(y, len(y), func(dst, y []float64) {
		spectrum.Drift(dst, student, moments, y, spectrum.Sums(y))
	})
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

// An error δx or δπ in a group moves Σ v(x² + π) by about v·2x·δx or v·δπ, where v x² is at most that sum.
func TestAGroupsToleranceBoundsItsEffectOnTheNorm(t *testing.T) {
	const tol = 1e-8
	spectrum := NewSpectrum(model.Spectrum{
		Groups: []model.Group{{Variance: 1e4, Share: 1e-6, Teacher: 1}, {Variance: 0.3, Share: 1, Teacher: 1}},
	})
	y := []float64{Axes: 0, 1e-6, 0, 1}
	dst, sum := make([]float64, len(y)), spectrum.Sums(y)[own]
	spectrum.SetTolerances(dst, y, tol)
	v := spectrum.groups[0].v
	requireNear(t, []float64{math.Sqrt(v*sum) * dst[Axes] / (tol * sum), v * dst[Axes+1] / (tol * sum)},
		[]float64{1, 1}, 1e-12)
	// A small variance gets no slack.
	requireNear(t, []float64{dst[Axes+2] / tol, dst[Axes+3] / tol}, []float64{1, 1}, 1e-12)
}

func TestPanelsKeepTheirStatedAccuracy(t *testing.T) {
	rule := numeric.Gauss(8)
	for _, scale := range []float64{1, 3, 40, 1e4} {
		for name, c := range map[string]struct {
			student *Student
			f       func(u float64) float64
			want    float64
		}{
			"the density": {studentOf(model.Hebb{}, 1, scale), numeric.NormalPDF, 0.5},
			"that of the wedge": {
				studentOf(model.Hebb{}, 1, scale),
				func(u float64) float64 { return scale * numeric.NormalPDF(scale*u) }, 0.5,
			},
			"the logistic's own": {
				studentOf(model.Logistic{}, 4*scale, 1),
				func(u float64) float64 { return 4 * scale / (1 + math.Exp(4*scale*u)) }, math.Ln2,
			},
			"its square": {
				studentOf(model.Logistic{}, 4*scale, 1),
				func(u float64) float64 { return 4 * scale * math.Pow(1+math.Exp(4*scale*u), -2) }, math.Ln2 - 0.5,
			},
		} {
			var got float64
			for u := 0.0; u < Farthest; {
				next := c.student.PanelEnd(u, Farthest)
				for j, node := range rule.Nodes {
					got += (next - u) * rule.Weights[j] * c.f(u+(next-u)*node)
				}
				u = next
			}
			if !(math.Abs(got-c.want) < 5e-9) {
				t.Errorf("%s at the scale %g is off by %g", name, scale, got-c.want)
			}
		}
	}
}

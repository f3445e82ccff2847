package theory_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func networkProblem(policy model.Policy, activation model.Activation, readout ...float64) model.Problem {
	return model.Problem{
		Rule: model.Logistic{}, Policy: policy, Eta: 1, Delta: 0.3,
		Network: &model.Network{Readout: readout, Activation: activation},
	}
}

// The units have no order, but the coordinates and the lines of the quadrature do.
func TestSwappingTwoUnitsChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		policy := rapid.SampledFrom([]model.Policy{
			model.Inner{K: 0.3}, model.Band{Lo: 0.1, Hi: 1}, model.Exp{G: 3}, model.MyopicCost(0.45, model.Noise{}),
		}).Draw(t, "policy")
		a, size := proptest.Uniform(-2, -0.5).Draw(t, "a"), proptest.LogUniform(0.3, 10).Draw(t, "size")
		m, shared := proptest.Uniform(-0.5, 0.5).Draw(t, "m"), proptest.Uniform(-0.3, 0.3).Draw(t, "shared")
		activation := rapid.SampledFrom(model.Activations()).Draw(t, "activation")
		one, other := networkProblem(policy, activation, 1, a), networkProblem(policy, activation, a, 1)
		one.Network.Overlaps, one.Network.Gram = []float64{m, 0.1}, [][]float64{{1, shared}, {shared, size}}
		other.Network.Overlaps, other.Network.Gram = []float64{0.1, m}, [][]float64{{size, shared}, {shared, 1}}
		var ends []model.Point
		for _, p := range []model.Problem{one, other} {
			points, err := theory.Curve(t.Context(), p, []float64{0.01})
			if err != nil {
				t.Fatal(err)
			}
			ends = append(ends, points[0])
		}
		for _, q := range model.Quantities() {
			tolerance := 1e-3 * 0.01 // A curve's averages are good to a few times 1e-4.
			if q == model.Error {
				tolerance = 1e-4
			}
			if !(math.Abs(ends[0].Get(q)-ends[1].Get(q)) <= tolerance*max(1, ends[0].Get(q))) {
				t.Fatalf("%v is %.8g, and %.8g with the units swapped", q, ends[0].Get(q), ends[1].Get(q))
			}
		}
	})
}

func TestANetworkCanContinueFromItsUnits(t *testing.T) {
	p := networkProblem(model.Inner{K: 0.5}, model.Tanh, 1.5)
	whole, err := theory.Limit(t.Context(), p, []float64{2, 5})
	if err != nil {
		t.Fatal(err)
	}
	p.Network = &whole.Units[0].Network
	rest, err := theory.Limit(t.Context(), p, []float64{3})
	if err != nil {
		t.Fatal(err)
	}
	got, want := rest.Points[0], whole.Points[1]
	got.Cost += whole.Points[0].Cost
	if math.Abs(got.Error-want.Error) > 1e-8 || math.Abs(got.Cost-want.Cost) > 1e-8 {
		t.Errorf("got %+v in two stages, and %+v in one", got, want)
	}
}

// Two equal units move as one unit does whose readout is their sum, at half the rate.
func TestNearlyEqualUnitsKeepTheirDigits(t *testing.T) {
	pair, single := networkProblem(model.Inner{K: 1}, model.GeLU, 1, 1), networkProblem(model.Inner{K: 1}, model.GeLU, 2)
	pair.Network.Gram, single.Eta = [][]float64{{1, 1 - 1e-9}, {1 - 1e-9, 1}}, 0.5
	got, err := theory.Limit(t.Context(), pair, []float64{2})
	want, wantErr := theory.Limit(t.Context(), single, []float64{2})
	if err := errors.Join(err, wantErr); err != nil {
		t.Fatal(err)
	}
	for _, q := range model.Quantities() {
		if a, b := got.Points[0].Get(q), want.Points[0].Get(q); !(math.Abs(a-b) < 1e-6) {
			t.Errorf("%v is %.8g, want %.8g", q, a, b)
		}
	}
}

func TestTheODEOfANetworkNamesWhatItLacks(t *testing.T) {
	for cause, change := range map[string]func(*model.Problem){
		"at most 8 units": func(p *model.Problem) { p.Network.Readout = slices.Repeat([]float64{1}, 9) },
		"probit noise":    func(p *model.Problem) { p.Noise.Sigma = 1 },
		"weight decay":    func(p *model.Problem) { p.Decay = 1 },
	} {
		p := networkProblem(model.All{}, model.GeLU, 1)
		change(&p)
		if _, err := theory.Limit(t.Context(), p, []float64{1}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want a refusal with %q", err, cause)
		}
	}
}

func BenchmarkNetwork(b *testing.B) {
	for _, c := range []struct {
		units   int
		horizon float64
	}{{2, 30}, {8, 50}} {
		for _, policy := range []model.Policy{model.MyopicCost(0.3, model.Noise{}), model.Inner{K: 1}} {
			b.Run(fmt.Sprintf("K=%d/%v", c.units, policy), func(b *testing.B) {
				p := networkProblem(policy, model.GeLU, slices.Repeat([]float64{1}, c.units)...)
				for b.Loop() {
					if _, err := theory.Limit(b.Context(), p, []float64{c.horizon}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

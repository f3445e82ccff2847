package sim_test

import (
	"errors"
	"math"
	"math/cmplx"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

// Under the perceptron each wrong query adds η²|x|²/d² to q, and with inputs ±1 that is η²/d. The rest of
// the change of q is 2ηh/d, with h = −|ω|. So a variable can follow q exactly, if it reads the state before the sample.
func TestVariablesFollowTheRunExactly(t *testing.T) {
	p := model.Problem{Rule: model.Perceptron{}, Eta: 0.5, Q0: 1, Noise: model.Noise{Flip: 0.2}, Policy: compiled(t,
		"0.7*(abs(margin) < 1); n(0) = 0; dn/dt = queried; x(0) = 1; dx/dt = wrong*(0.25 - abs(margin)); "+
			"a(0) = 0; da/dt = n + 2*t; b(0) = 0; db/dt = queries")}
	for _, o := range []sim.Options{{Inputs: sim.Sign}, {Engine: sim.Reduced}, {Engine: sim.Event}} {
		o.D, o.Runs, o.Times, o.Workers = 25, 9, []float64{0, 4}, 1
		for _, run := range runsOf(t, p, o) {
			end := run[1]
			n, x, a, b := end.Memory[0], end.Memory[1], end.Memory[2], end.Memory[3]
			gap := math.Abs(n-end.Queries) + math.Abs(a-b-4*(4-1./25))
			if o.Inputs == sim.Sign {
				gap += math.Abs(x - end.Norm2)
			}
			if !(gap < 1e-12) || n == 0 || run[0].Memory != (model.Memory{0, 1}) {
				t.Fatalf("%s%s: the run is %+v", o.Engine, o.Inputs, run)
			}
		}
	}
}

// Each step multiplies x + iy by 1 + i/d, if both rates read the values from before the sample.
func TestVariablesThatReadEachOtherMoveAtOnce(t *testing.T) {
	p := adatronWith(compiled(t, "0.5; x(0) = 1; y(0) = 0; dy/dt = x; dx/dt = back; back = -y"))
	want := cmplx.Pow(1+0.1i, 10)
	for _, engine := range []sim.Engine{sim.Vector, sim.Reduced, sim.Event} {
		for _, runs := range []int{1, 9} { // alone, and in lanes
			o := sim.Options{D: 10, Runs: runs, Times: []float64{1}, Engine: engine, Workers: 1}
			end := runsOf(t, p, o)[0][0]
			if got := complex(end.Memory[0], end.Memory[1]); !(cmplx.Abs(got-want) < 1e-14) {
				t.Errorf("%s, %d runs: x + iy is %v, want %v", engine, runs, got, want)
			}
		}
	}
}

func TestASummaryHasThePathOfEachVariable(t *testing.T) {
	p := adatronWith(compiled(t, "0.3; c(0) = 2; dc/dt = 0; n(0) = 0; dn/dt = queried"))
	s, err := sim.Ensemble(t.Context(), p, sim.Options{D: 50, Runs: 20, Times: []float64{3}})
	if err != nil {
		t.Fatal(err)
	}
	for i, statistic := range []model.Point{s.Mean[0], s.SD[0], s.SE[0]} {
		if statistic.Memory[0] != []float64{2, 0, 0}[i] || !(math.Abs(statistic.Memory[1]/statistic.Queries-1) < 1e-9) {
			t.Errorf("got %+v", statistic)
		}
	}
}

func TestAVariableThatGoesWrongIsNamed(t *testing.T) {
	for rate, want := range map[string]string{
		"s^2":                          "variable s overflows at t = 1.",
		"t == 1 ? 1e103 : -20*(s - 1)": "variable s overflows at t = 1:", // It would be back at 1 a step later.
		"wrong*log(2 - t)":             "variable s is ",
		"sqrt(2 - t)":                  "because sqrt(2 - t) is NaN",
	} {
		p := adatronWith(compiled(t, "abs(margin) < s; s(0) = 1; ds/dt = "+rate))
		for _, engine := range []sim.Engine{sim.Vector, sim.Reduced} {
			o := sim.Options{D: 20, Runs: 10, Times: []float64{5}, Engine: engine, Workers: 1}
			_, err := sim.Ensemble(t.Context(), p, o)
			if !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s on %s: got %v, want %q", rate, engine, err, want)
			}
		}
	}
}

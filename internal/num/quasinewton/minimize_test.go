package quasinewton

import (
	"errors"
	"math"
	"testing"
)

var settings = Settings{Tolerance: 1e-14, MaxSteps: 500}

// rosenbrock has its minimum at (¾, ¾), where both of its own variables are 1.
func rosenbrock(x, gradient []float64) (float64, error) {
	a, b := 4*x[0]-2, 4*x[1]-2
	gradient[0], gradient[1] = 4*(-2*(1-a)-400*a*(b-a*a)), 4*200*(b-a*a)
	return (1-a)*(1-a) + 100*(b-a*a)*(b-a*a), nil
}

func TestCurvedValley(t *testing.T) {
	r, err := Minimize(rosenbrock, []float64{0.2, 0.75}, Settings{Tolerance: 1e-14, MaxSteps: 80})
	if err != nil || r.Stop != Converged || math.Hypot(r.X[0]-0.75, r.X[1]-0.75) > 1e-6 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestCoupledVariablesMeetTheirBounds(t *testing.T) {
	const n = 40
	f := func(x, gradient []float64) (value float64, _ error) {
		clear(gradient)
		for i := range x {
			miss, slope := x[i]-0.5-math.Sin(float64(i)/3), x[i]-x[max(i-1, 0)]
			value += miss*miss + 2*slope*slope
			gradient[i] += 2*miss + 4*slope
			gradient[max(i-1, 0)] -= 4 * slope
		}
		return value, nil
	}
	r, _ := Minimize(f, make([]float64, n), settings)
	gradient, pressed := make([]float64, n), 0
	_, _ = f(r.X, gradient)
	for i, g := range gradient {
		if r.X[i] == 0 && g > 0 || r.X[i] == 1 && g < 0 {
			pressed++
		} else if math.Abs(g) > 1e-5 {
			t.Errorf("x[%d] = %g is free, with the gradient %g", i, r.X[i], g)
		}
	}
	if pressed == 0 || pressed == n {
		t.Errorf("%d of %d variables are at a bound", pressed, n)
	}
}

func TestStepsBackFromNaN(t *testing.T) {
	r, _ := Minimize(func(x, gradient []float64) (float64, error) {
		gradient[0] = -1 + 0.01/(0.5-x[0])
		return -x[0] - 0.01*math.Log(0.5-x[0]), nil
	}, []float64{0}, settings)
	if math.Abs(r.X[0]-0.49) > 1e-6 {
		t.Errorf("got %+v, want 0.49", r)
	}
}

func TestSaysWhyItStopped(t *testing.T) {
	if r, _ := Minimize(rosenbrock, []float64{0, 0}, Settings{MaxSteps: 3}); r.Stop != StepLimit {
		t.Errorf("with three steps: %+v", r)
	}
	wrongSign := func(x, gradient []float64) (float64, error) { gradient[0] = -1; return x[0], nil }
	if r, _ := Minimize(wrongSign, []float64{0.5}, Settings{MaxSteps: 9}); r.Stop != Stalled || r.X[0] != 0.5 {
		t.Errorf("with a wrong gradient: %+v", r)
	}
	tired, calls := errors.New("tired"), 0
	r, err := Minimize(func(x, gradient []float64) (float64, error) {
		if calls++; calls > 5 {
			return 0, tired
		}
		return rosenbrock(x, gradient)
	}, []float64{0, 0}, settings)
	if want, _ := rosenbrock(r.X, make([]float64, 2)); !errors.Is(err, tired) || r.Value != want || r.X[0] == 0 {
		t.Errorf("with an error: %+v, %v", r, err)
	}
}

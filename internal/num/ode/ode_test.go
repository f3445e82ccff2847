package ode

import (
	"context"
	"errors"
	"math"
	"testing"
)

func scalar(f func(t, y float64) float64, calls *int) System {
	return System{
		F: func(t float64, y, dy []float64) error {
			*calls++
			dy[0] = f(t, y[0])
			return nil
		},
		Tolerance: func(y, dst []float64) { dst[0] = 1e-11 * (1e-3 + math.Abs(y[0])) },
	}
}

// The local error of a method of order p falls as h^(p+1).
func TestOrders(t *testing.T) {
	localError := func(stiff bool, h float64) float64 {
		s := NewSolver(scalar(func(t, y float64) float64 { return y * math.Cos(t) }, new(int)), 0, []float64{1})
		s.to = math.Inf(1)
		step := s.explicit.step
		if stiff {
			step = s.implicit.step
		}
		if err := step(s, h); err != nil {
			t.Fatal(err)
		}
		return math.Abs(s.next[0] - math.Exp(math.Sin(h)))
	}
	for _, c := range []struct {
		stiff    bool
		h, order float64
	}{{false, 0.05, 5}, {true, 1, 9}} {
		if got := math.Log2(localError(c.stiff, c.h)/localError(c.stiff, c.h/2)) - 1; !(got > c.order-0.5) {
			t.Errorf("stiff %v: order %.2f, want %g", c.stiff, got, c.order)
		}
	}
}

func TestStiffProblemTakesFewSteps(t *testing.T) {
	// y = √(1 + t) attracts at rate 1, so an explicit method would need 1e12 steps.
	var calls int
	s := NewSolver(scalar(func(t, y float64) float64 { return math.Sqrt(1+t) - y + 0.5/math.Sqrt(1+t) }, &calls), 0,
		[]float64{1})
	if err := s.Advance(t.Context(), 1e12); err != nil || math.Abs(s.Y[0]/1e6-1) > 1e-10 || calls > 10000 {
		t.Errorf("y = %.12g, %v after %d calls; want 1e6", s.Y[0], err, calls)
	}
}

func TestJumps(t *testing.T) {
	s := NewSolver(scalar(func(_, y float64) float64 { return 2 + math.Copysign(1, y-1) }, new(int)), 0, []float64{0})
	if err := s.Advance(t.Context(), 2); err != nil || math.Abs(s.Y[0]-4) > 1e-8 {
		t.Errorf("across a jump y = %.12g, %v; want 4", s.Y[0], err)
	}

	s = NewSolver(scalar(func(_, y float64) float64 { return math.Copysign(1, 1-y) }, new(int)), 0, []float64{0})
	stall, ok := errors.AsType[*StallError](s.Advance(t.Context(), 2))
	if !ok || math.Abs(stall.T-1) > 1e-3 {
		t.Errorf("sliding from t = 1 gave %v", stall)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := NewSolver(scalar(func(_, y float64) float64 { return y }, new(int)), 0, []float64{1})
	if err := s.Advance(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

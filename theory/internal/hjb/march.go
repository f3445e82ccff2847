package hjb

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// level is W at one time, on the nodes.
type level struct {
	t              float64
	values, slopes []float64 // The slopes are in time, along the moving nodes.
	speed          float64   // the most cells that a state crosses in unit time
}

// step joins two levels by a cubic in time.
type step struct {
	*slab
	early, late level
}

// at returns the values and slopes at a time within the step.
func (s step) at(t float64) level {
	h := s.late.t - s.early.t
	u := (t - s.early.t) / h
	l := level{t: t, values: make([]float64, len(s.late.values)), slopes: make([]float64, len(s.late.values))}
	for k, first := range s.early.values {
		secant, a, b := (s.late.values[k]-first)/h, s.early.slopes[k], s.late.slopes[k]
		square, cube := 3*secant-2*a-b, a+b-2*secant
		l.values[k], l.slopes[k] = first+h*u*(a+u*(square+u*cube)), a+u*(2*square+3*u*cube)
	}
	return l
}

// courant is the most cells that a step may cross. The scheme is stable up to 1.43.
const courant = 1.35

// march steps back from the horizon, by as many cells at a time as are stable.
func (e *equation) march(ctx context.Context, slabs []slab, m mesh) (*Solution, error) {
	solution := &Solution{equation: e, mesh: m}
	values := make([]float64, m.nodes())
	for i := range slices.Backward(slabs) {
		s := &slabs[i]
		late, err := e.level(s, m, s.to, values)
		if err != nil {
			return nil, err
		}
		for late.t > s.from {
			early, err := e.stepBack(s, m, late)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			solution.steps = append(solution.steps, step{s, early, late})
			late = early
		}
		values = late.values
	}
	return solution, nil
}

// stepBack takes one step of the third-order Runge–Kutta method of Shu and Osher.
func (e *equation) stepBack(s *slab, m mesh, late level) (level, error) {
	// stage mixes an Euler step back from l with the late values.
	stage := func(l level, h, weight, t float64) (level, error) {
		values := floats.AddScaledTo(make([]float64, m.nodes()), l.values, -h, l.slopes)
		floats.Scale(weight, values)
		floats.AddScaled(values, 1-weight, late.values)
		return e.level(s, m, t, values)
	}
	for count := max(math.Ceil((late.t-s.from)*late.speed/courant), 1); ; count *= 2 {
		t := s.from + (late.t-s.from)*(1-1/count)
		h := late.t - t
		// At this pace, the work would run out within a tenth of the time that is left.
		if !(h > 0) || late.t/10/h*float64(3*m.nodes()) > float64(e.workLeft) {
			return level{}, errWorkLimit
		}
		l, err := stage(late, h, 1, t)
		if err == nil && h*l.speed > 1.5*courant {
			continue
		}
		if err == nil {
			l, err = stage(l, h, 1.0/4, t+h/2)
		}
		if err == nil {
			l, err = stage(l, h, 2.0/3, t)
		}
		return l, err
	}
}

// level finds the slopes of these values. The sixth differences, weighted by
// the speed, make the central scheme an upwind one of fifth order.
func (e *equation) level(s *slab, m mesh, t float64, values []float64) (level, error) {
	l, b := level{t: t, values: values, slopes: make([]float64, len(values))}, s.at(t)
	for k := range values {
		first, sixth := m.differences(values, k)
		share, gradient := m.share(k), first.per(b.width())
		hamiltonian, drift, err := e.least(s.inside(t), b.point(share), 1, gradient)
		if err != nil {
			return l, err
		}
		velocity := s.speed.point(share)
		speed := pair{math.Abs(drift[0] - velocity[0]), math.Abs(drift[1] - velocity[1])}.per(b.width())
		l.slopes[k] = velocity.dot(gradient) - hamiltonian - speed.dot(sixth)/60
		l.speed = max(l.speed, speed.dot(pair{float64(m[0]), float64(m[1])}))
	}
	return l, nil
}

package verify_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
)

// world is a study with made-up sides and no randomness, so that a test can
// stand just on either side of each of the judge's lines.
type world struct {
	problem    model.Problem
	design     verify.Design
	limit      model.Point
	limitError float64
	// Quantities with no law here equal their limits in every run.
	laws map[model.Quantity]law
	// leap is the share by which the limit of q grows if the theory starts from another q0.
	leap float64
	// kurtosis is that of the runs, of which 1 in this many stray, half to each side.
	kurtosis int
}

type receiver = func(index int, run []model.Point) error

// law gives the bias and the standard deviation at a dimension.
type law func(d float64) (bias, sd float64)

// With these, a check's tolerance is z standard errors, to four digits.
const worldRuns, worldAlpha, z = 1200, 6.7219e-5, 4.0

func newWorld(q model.Quantity, l law, dims ...int) *world {
	if dims == nil {
		dims = []int{100, 400, 1600}
	}
	return &world{
		problem: adatronWith(model.All{}), laws: map[model.Quantity]law{q: l}, kurtosis: 3,
		limit: model.Point{T: 2, Overlap: 1, Norm2: 9, Error: 0.25, Queries: 0.8, Mistakes: 0.4, Cost: 0.48},
		design: verify.Design{
			Dims: dims, Alpha: worldAlpha, Sim: sim.Options{Runs: worldRuns, Times: []float64{2}},
			Fluctuations: func(_ context.Context, _ model.Problem, times []float64) ([]theory.Covariance, error) {
				return make([]theory.Covariance, len(times)), nil
			},
		},
	}
}

func unpredicted(context.Context, model.Problem, []float64) ([]theory.Covariance, error) {
	return nil, model.ErrNoAnswer
}

func (w *world) with(change func(*world)) *world {
	change(w)
	return w
}

func (w *world) study(t *testing.T) verify.Study {
	t.Helper()
	e := w.limitError
	w.design.Limit = func(_ context.Context, p model.Problem, times []float64) (limit theory.Trajectory, _ error) {
		point := w.limit
		if p.Q0 != w.problem.Q0 {
			point.Norm2 *= 1 + w.leap
		}
		errors := model.Point{Overlap: e, Norm2: e, Error: e, Queries: e, Mistakes: e, Cost: e}
		for range times {
			limit.Points = append(limit.Points, point)
			limit.Errors = append(limit.Errors, errors)
		}
		return limit, nil
	}
	w.design.Simulate = func(_ context.Context, _ model.Problem, o sim.Options, use receiver) (err error) {
		for i := 0; i < o.Runs && err == nil; i++ {
			score := math.Sqrt(float64(w.kurtosis)) * map[int]float64{0: 1, 1: -1}[i%(2*w.kurtosis)]
			point := w.limit
			for q, l := range w.laws {
				bias, sd := l(float64(o.D))
				point.Set(q, point.Get(q)+bias+sd*score)
			}
			err = use(i, slices.Repeat([]model.Point{point}, len(o.Times)))
		}
		return err
	}
	return mustConverge(t, w.problem, w.design)
}

// check returns the check whose name starts so, or one with no verdict.
func (w *world) check(t *testing.T, name string) verify.Check {
	t.Helper()
	for _, c := range w.study(t).Checks {
		if strings.HasPrefix(c.Name, name+" at t = ") {
			return c
		}
	}
	return verify.Check{}
}

// expectation is what one check of a world must say.
type expectation struct {
	name    string
	world   *world
	check   string
	verdict verify.Verdict // empty if there must be no such check
	note    string
}

func expect(t *testing.T, cases []expectation) {
	t.Helper()
	for _, e := range cases {
		c := e.world.check(t, e.check)
		silent := c.Verdict == verify.Pass || c.Verdict == ""
		if c.Verdict != e.verdict || !strings.Contains(c.Note, e.note) || (c.Note == "") != silent {
			t.Errorf("%s: got %q with the note %q, want %q with %q", e.name, c.Verdict, c.Note, e.verdict, e.note)
		}
		if c.Verdict != "" && verify.Overall([]verify.Check{c}) != c.Verdict {
			t.Errorf("%s: the numbers do not support the verdict: %+v", e.name, c)
		}
	}
}

func requireNear(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-3*math.Abs(want)+1e-10) {
		t.Errorf("%s = %.6g, want %.6g", what, got, want)
	}
}

// regular has the bias a + b/d + c/d² and the spread s/√d.
func regular(a, b, c, s float64) law {
	return func(d float64) (float64, float64) { return a + b/d + c/d/d, s / math.Sqrt(d) }
}

// falling has no bias, and a spread that goes as this power of d.
func falling(power float64) law {
	return func(d float64) (float64, float64) { return 0, 0.01 * math.Pow(d/100, power) }
}

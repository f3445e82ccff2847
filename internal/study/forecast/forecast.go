// Package forecast predicts the epochs of package stream by an ODE, and designs
// schedules on it. For a data set that is the ODE of a fitted Gaussian mixture,
// whose limit the data are not in: a forecast has a measured error, and no verdict.
// The method and the errors are in docs/stream.md.
package forecast

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
)

// Model is the law of a source's rows, with the length of an epoch.
type Model struct {
	Mixture *model.Mixture // nil for a Gaussian stream, whose law is known
	Noise   model.Noise
	Rows, D int
	Budget  float64 // as in [stream.Options]
	fitted  int     // the number of rows that the mixture was fitted to
}

// New fits the rows that a source streams, and never those that it holds out.
func New(source stream.Source, budget float64) (Model, error) {
	m := Model{Budget: budget}
	m.Rows, m.D = source.Shape()
	if gaussian, ok := source.(stream.Gaussian); ok {
		m.Noise = gaussian.Noise
		return m, nil
	}
	if split, ok := source.(stream.Split); ok {
		source = split.Data
	}
	mixture, err := Fit(source.(stream.Data))
	m.Mixture, m.fitted = &mixture, m.Rows
	return m, err
}

func (m Model) horizon() float64 { return float64(m.Rows) / float64(m.D) }

// problem returns the problem of training a learner on the model.
// The ODE is singular at w = 0, so such a start becomes q = small·η².
func (m Model) problem(l stream.Learner, delta, small float64) model.Problem {
	p := l.Problem(small * l.Eta * l.Eta)
	p.Delta, p.Noise, p.Mixture = delta, m.Noise, m.Mixture
	return p
}

// solve returns the path of a method, which must carry its learner and have an ODE. Counts and costs are per row.
func (m Model) solve(ctx context.Context, method stream.Method, delta float64, t ...float64) ([]model.Point, error) {
	const nearZero = 1e-8
	p := m.problem(*method.Learner, delta, nearZero)
	p.Policy = method.Policy
	if m.Budget > 0 {
		p.Policy = cutOff(method.Policy, m.Budget*m.horizon())
	}
	points, err := theory.Curve(ctx, p, t)
	for i := range points {
		points[i].Cost /= m.horizon()
		points[i].Queries /= m.horizon()
		points[i].Mistakes /= m.horizon()
	}
	return points, err
}

// Curve returns the forecast of [stream.Result.Curve] for a method that carries its
// learner. It is nil for a method with no ODE: an adaptive one, or one of second order.
func (m Model) Curve(ctx context.Context, method stream.Method, delta float64) ([]stream.Point, error) {
	const points = 24
	if method.Policy == nil {
		return nil, nil
	}
	times := make([]float64, points+1)
	for i := range times { // They crowd the start, where the curves bend.
		times[i] = m.horizon() * (float64(i*i) / (points * points))
	}
	path, err := m.solve(ctx, method, delta, times...)
	if err != nil {
		return nil, err
	}
	var curve []stream.Point
	for _, at := range path {
		curve = append(curve, stream.Point{T: at.T, Cost: at.Cost, Queries: at.Queries, Mistakes: at.Mistakes})
	}
	return curve, nil
}

// End returns the forecast after the last row, for a method with an ODE. The counts and the cost are per row.
func (m Model) End(ctx context.Context, method stream.Method, delta float64) (model.Point, error) {
	path, err := m.solve(ctx, method, delta, m.horizon())
	if err != nil {
		return model.Point{}, err
	}
	return path[0], nil
}

// Forecast is the prediction of one result. Without one its numbers are NaN, and Err may say why.
type Forecast struct {
	Curve []stream.Point
	Cost  float64 // per row
	Off   float64 // Cost over the measured cost, less 1
	Err   error
}

// Forecasts returns a [Forecast] for each result at each price. It fails only if cancelled.
func (m Model) Forecasts(
	ctx context.Context, results [][]stream.Result, deltas []float64, workers int,
) ([][]Forecast, error) {
	n := len(results[0])
	all, err := parallel.Map(ctx, len(results)*n, workers, func(ctx context.Context, i int) (Forecast, error) {
		r, f := results[i/n][i%n], Forecast{Cost: math.NaN(), Off: math.NaN()}
		f.Curve, f.Err = m.Curve(ctx, r.Method, deltas[i/n])
		if f.Curve != nil {
			f.Cost = f.Curve[len(f.Curve)-1].Cost
		}
		if r.Cost.Mean > 0 {
			f.Off = f.Cost/r.Cost.Mean - 1
		}
		return f, ctx.Err()
	})
	return slices.Collect(slices.Chunk(all, n)), err
}

// Design returns the inner thresholds, on 8 blocks that end at T(i/8)³, with the least
// forecast cost or, under a budget, the least final error.
func (m Model) Design(ctx context.Context, l stream.Learner, delta float64) (model.Schedule, error) {
	// A search scales its first threshold by √q0, so a start at w = 0 takes the q of one update.
	task := control.Task{Objective: control.Cost, Horizon: m.horizon(), Blocks: 8, Grading: 3}
	task.Problem = m.problem(l, delta, 1/float64(m.D))
	if m.Budget > 0 {
		task.Objective, task.Budget = control.Error, m.Budget
	}
	if task.Horizon > control.MaxHorizon {
		return model.Schedule{}, fail.Invalid("a design takes at most %g rows for each feature, and there are %.6g",
			control.MaxHorizon, task.Horizon)
	}
	results, err := control.Optimize(ctx, task, control.ScheduledInner)
	if err == nil {
		err = results[0].Err
	}
	if err != nil {
		return model.Schedule{}, fmt.Errorf("cannot design a schedule: %w", err)
	}
	return results[0].Policy.(model.Schedule), nil
}

// Warnings says where the model was measured to be poor.
func (m Model) Warnings() []string {
	const fewFeatures = 100
	if m.D >= fewFeatures {
		return nil
	}
	return []string{fmt.Sprintf("the ODE is a limit of many features, and d is %d: "+
		"below %d, its costs can be off by a quarter or more", m.D, fewFeatures)}
}

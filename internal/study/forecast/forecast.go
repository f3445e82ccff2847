// Package forecast predicts the passes of package stream by an ODE, and designs
// schedules on it. For a data set that is the ODE of a fitted Gaussian mixture,
// whose limit the data are not in: a forecast has a measured error, and no verdict.
// The method and the errors are in docs/forecasts.md.
package forecast

import (
	"cmp"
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

// Model is the law of a source's rows, with the length of a pass.
type Model struct {
	Mixture *model.Mixture // nil for a Gaussian stream, whose law is known
	Noise   model.Noise
	Rows, D int
	Budget  float64 // as in [stream.Options]
}

// Check returns the error with which [New] would refuse a source for its size, at once.
func Check(source stream.Source) error {
	if _, gaussian := source.(stream.Gaussian); gaussian {
		return nil
	}
	return checkShape(source.Shape())
}

// New fits the rows that a source streams, and never those that it holds out.
func New(source stream.Source, budget float64) (Model, error) {
	m := Model{Budget: budget}
	m.Rows, m.D = source.Shape()
	if split, ok := source.(stream.Split); ok {
		source = split.Data
	}
	switch s := source.(type) {
	case stream.Gaussian:
		m.Noise = s.Noise
		return m, nil
	case stream.Data:
		mixture, err := Fit(s)
		m.Mixture = &mixture
		return m, err
	}
	return m, fail.Invalid("there is no model of a %T", source)
}

func (m Model) horizon() float64 { return float64(m.Rows) / float64(m.D) }

// problem starts a learner that starts at w = 0, where the ODE is singular, from q = small·η².
func (m Model) problem(l stream.Learner, delta, small float64) model.Problem {
	return model.Problem{
		Rule: l.Rule, Eta: l.Eta, M0: l.M0, Q0: cmp.Or(l.Q0, small*l.Eta*l.Eta), Rate: l.Rate, Decay: l.Decay,
		Delta: delta, Noise: m.Noise, Mixture: m.Mixture,
	}
}

// run returns the problem that a method poses, which must carry its learner and have an ODE.
func (m Model) run(method stream.Method, delta float64) model.Problem {
	const nearZero = 1e-8
	p := m.problem(*method.Learner, delta, nearZero)
	p.Policy = method.Policy
	if m.Budget > 0 {
		p.Policy = cutOff(method.Policy, m.Budget*m.horizon())
	}
	return p
}

func (m Model) perRow(at model.Point) stream.Point {
	horizon := m.horizon()
	return stream.Point{T: at.T, Cost: at.Cost / horizon, Queries: at.Queries / horizon, Mistakes: at.Mistakes / horizon}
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
	limit, err := theory.Limit(ctx, m.run(method, delta), times)
	if err != nil {
		return nil, err
	}
	var curve []stream.Point
	for _, at := range limit.Points {
		curve = append(curve, m.perRow(at))
	}
	return curve, nil
}

// Cost is a quick form of the last cost of [Model.Curve], for a method with an ODE.
func (m Model) Cost(ctx context.Context, method stream.Method, delta float64) (float64, error) {
	end, err := theory.Estimate(ctx, m.run(method, delta), m.horizon())
	return m.perRow(end).Cost, err
}

// Forecast is the predicted curve of one result. Without one, Err may say why the ODE has no answer.
type Forecast struct {
	Curve []stream.Point
	Err   error
}

// Cost returns the cost per row, or NaN.
func (f Forecast) Cost() float64 {
	if f.Curve == nil {
		return math.NaN()
	}
	return f.Curve[len(f.Curve)-1].Cost
}

// Forecasts returns a [Forecast] for each result at each price. It fails only if cancelled.
func (m Model) Forecasts(ctx context.Context, results [][]stream.Result, deltas []float64, workers int) ([][]Forecast, error) {
	n := len(results[0])
	all, err := parallel.Map(ctx, len(results)*n, workers, func(ctx context.Context, i int) (Forecast, error) {
		curve, err := m.Curve(ctx, results[i/n][i%n].Method, deltas[i/n])
		return Forecast{curve, err}, ctx.Err()
	})
	return slices.Collect(slices.Chunk(all, n)), err
}

// Design returns the inner thresholds, on 8 blocks that end at T(i/8)³, with the least
// forecast cost or, under a budget, the least final error.
func (m Model) Design(ctx context.Context, l stream.Learner, delta float64) (model.Schedule, error) {
	// A search scales its first threshold by √q0, so a start at w = 0 takes the q of one update.
	task := control.Task{Problem: m.problem(l, delta, 1/float64(m.D)), Objective: control.Cost, Horizon: m.horizon(), Blocks: 8, Grading: 3}
	if m.Budget > 0 {
		task.Objective, task.Budget = control.Error, m.Budget
	}
	if task.Horizon > control.MaxHorizon {
		return model.Schedule{}, fail.Invalid("a schedule is designed for at most %g rows for each feature, and there are %.6g", control.MaxHorizon, task.Horizon)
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

// The sizes below which forecasts were measured to be poor.
const fewFeatures, fewRows = 100, 500

// Warnings says where the model is known to be poor.
func (m Model) Warnings() (warnings []string) {
	if m.D < fewFeatures {
		warnings = append(warnings, fmt.Sprintf("the ODE is a limit of many features, and d is %d: below %d, its costs can be a quarter too low or worse", m.D, fewFeatures))
	}
	if m.Mixture != nil && m.Rows < fewRows {
		warnings = append(warnings, fmt.Sprintf("the mixture is fitted to only %d rows: below %d, it says little about other rows, and flatters them", m.Rows, fewRows))
	}
	return warnings
}

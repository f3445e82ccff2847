package network

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/oracle/saadsolla"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func exactClaims() []verify.Claim {
	return []verify.Claim{{
		ID: "network/reference", Source: derived,
		Statement: "The ODE of a network gives the values of an independent implementation.",
		Sides:     [2]string{"the ODE", "an independent implementation"},
		Test:      referenceTest(unchanged),
		Faults:    []verify.Fault{{Name: "η off by 0.1%", Test: referenceTest(etaTimes(1.001))}},
	}, {
		ID: "network/linear-units", Source: derived,
		Statement: "Linear units with the readout a learn as one linear student does at the rate η|a|².",
		Sides:     [2]string{"the ODE of a network", "the ODE of a linear student"},
		Test:      linearTest(unchanged),
		Faults:    []verify.Fault{{Name: "η off by 0.001%", Test: linearTest(etaTimes(1.00001))}},
	}, {
		ID: "network/saad-solla", Source: "Saad and Solla, Phys. Rev. E 52, 4225 (1995)",
		Statement: "With erf units, the squared loss and every label, the ODE is that of Saad and Solla.",
		Sides:     [2]string{"the ODE, by quadrature", "their closed forms, for a teacher that gives a sign"},
		Test:      closedFormTest(unchanged),
		Faults: []verify.Fault{
			{Name: "η off by 0.1%", Test: closedFormTest(etaTimes(1.001))},
			{Name: "tanh units", Test: closedFormTest(withActivation(model.Tanh))},
		},
	}}
}

// referenceCase is one entry of networks.json.
type referenceCase struct {
	reference.Setting
	Readout    []float64
	Activation model.Activation
	Start      overlaps
	Accuracy   struct{ Error, Queries, Mistakes, State float64 }
	Rows       []struct {
		T, Error, Queries, Mistakes float64
		overlaps
	}
}

type overlaps struct {
	M    []float64
	Gram [][]float64
}

func referenceTest(wrong change) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		file, err := reference.Load[struct{ Limit []referenceCase }]("networks.json")
		if err != nil {
			return nil, err
		}
		for _, c := range file.Limit {
			if !env.Full && len(c.Readout) > 2 {
				continue
			}
			if !env.Full && len(c.Readout) == 2 {
				c.Rows = c.Rows[:1]
			}
			more, err := c.compare(ctx, wrong)
			if err != nil {
				return nil, err
			}
			checks = append(checks, more...)
		}
		return checks, nil
	}
}

func (c referenceCase) compare(ctx context.Context, wrong change) (checks []verify.Check, _ error) {
	var times []float64
	for _, row := range c.Rows {
		times = append(times, row.T)
	}
	c.Q0 = 1
	p, err := c.Problem(ctx, times[len(times)-1])
	if err != nil {
		return nil, err
	}
	p.Network = &model.Network{Readout: c.Readout, Activation: c.Activation, Overlaps: c.Start.M, Gram: c.Start.Gram}
	wrong(&p)
	limit, err := theory.Limit(ctx, p, times)
	if err != nil {
		return nil, err
	}
	for i, row := range c.Rows {
		compare := func(name string, got, want, ourError, theirError float64) {
			name = fmt.Sprintf("%v, %s: %s at t = %g", p.Network, c.Policy, name, row.T)
			tolerance, reason := 2e-5*max(1, math.Abs(want)), "the stated accuracy for one or two units"
			if len(c.Readout) > 2 {
				tolerance, reason = ourError+theirError, "the error estimates of both sides"
			}
			checks = append(checks, check.Close(name, got, want, tolerance, reason))
		}
		got, errors := limit.Points[i], limit.Errors[i]
		compare("error", got.Error, row.Error, errors.Error, c.Accuracy.Error)
		compare("queries", got.Queries, row.Queries, errors.Queries, c.Accuracy.Queries)
		compare("mistakes", got.Mistakes, row.Mistakes, errors.Mistakes, c.Accuracy.Mistakes)
		units := limit.Units[i]
		compare("the largest gap in the overlaps", row.distance(units.Network), 0, units.Error, c.Accuracy.State)
	}
	return checks, nil
}

// distance returns the largest difference from a network's order parameters.
func (o overlaps) distance(n model.Network) (largest float64) {
	for i, m := range o.M {
		largest = max(largest, math.Abs(m-n.Overlaps[i]))
		for j, entry := range o.Gram[i] {
			largest = max(largest, math.Abs(entry-n.Gram[i][j]))
		}
	}
	return largest
}

func linearTest(wrong change) verify.Test {
	return func(ctx context.Context, _ verify.Env) (checks []verify.Check, _ error) {
		flipped := problem(model.Logistic{}, model.MyopicCost(0.3, model.Noise{Flip: 0.1}), model.Linear, 1)
		flipped.Noise.Flip = 0.1
		for _, p := range []model.Problem{
			problem(model.Adatron{}, model.Inner{K: 1}, model.Linear, 1),
			problem(model.Perceptron{}, model.CesaBianchi{B: 0.1}, model.Linear, 1),
			problem(model.Hebb{}, model.Exp{G: 5}, model.Linear, 1),
			problem(model.Hinge{}, model.KOverT{K: 3}, model.Linear, 1),
			flipped,
			problem(model.Adatron{}, model.Band{Lo: 0.2, Hi: 1}, model.Linear, 1, -0.5),
		} {
			linear := p
			linear.Network, linear.Eta, linear.Q0 = nil, 0, p.Start().Norm2
			for _, a := range p.Network.Readout {
				linear.Eta += p.Eta * a * a
			}
			want, err := theory.Limit(ctx, linear, []float64{5})
			if err != nil {
				return nil, err
			}
			wrong(&p)
			got, err := theory.Limit(ctx, p, []float64{5})
			if err != nil {
				return nil, err
			}
			tolerance, reason := 1e-7, "the stated accuracy for one unit"
			if p.Network.Units() == 2 {
				tolerance, reason = 2e-5, "the stated accuracy for two units"
			}
			for _, q := range model.Quantities() {
				name := fmt.Sprintf("K = %d, %v, %v: %v", p.Network.Units(), p.Rule, p.Policy, q)
				value, target := got.Points[0].Get(q), want.Points[0].Get(q)
				checks = append(checks, check.Close(name, value, target, tolerance, reason))
			}
		}
		return checks, nil
	}
}

// squaredLoss is ½(1 − h)², which is ½(y − f)² for a label y = ±1.
type squaredLoss struct{}

func (squaredLoss) Gain(h float64) float64 { return 1 - h }
func (squaredLoss) Loss(h float64) float64 { return (1 - h) * (1 - h) / 2 }
func (squaredLoss) Kinks() []float64       { return nil }

func closedFormTest(wrong change) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		const horizon = 5
		readouts := [][]float64{{1, 1}, {1.5}, {1, -0.5, 0.7, 0.3}}
		for _, readout := range check.ByTier(env, readouts[:2], readouts) {
			p := problem(squaredLoss{}, model.All{}, model.Erf, readout...)
			want, err := saadsolla.Solve(ctx, *p.Network, p.Eta, horizon)
			if err != nil {
				return nil, err
			}
			wrong(&p)
			limit, err := theory.Limit(ctx, p, []float64{horizon})
			if err != nil {
				return nil, err
			}
			got := limit.Units[0]
			checks = append(checks, check.Close(fmt.Sprintf("K = %d: the largest gap in the overlaps", len(readout)),
				overlaps{want.Overlaps, want.Gram}.distance(got.Network), 0, got.Error, "the ODE's own error estimate"))
		}
		return checks, nil
	}
}

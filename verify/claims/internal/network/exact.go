package network

import (
	"fmt"
	"math"

	"github.com/margincheck/margincheck/internal/oracle/saadsolla"
	"github.com/margincheck/margincheck/internal/reference"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

func exactClaims() []verify.Claim {
	return []verify.Claim{
		claim.Reference(verify.Claim{
			ID: "network/reference", Source: claim.Derived,
			Statement: "The ODE of a network gives the values of an independent implementation.",
			Sides:     [2]string{"the ODE", "an independent implementation"},
		}, referenceTest, 0.1),
		claim.Reference(verify.Claim{
			ID: "network/linear-units", Source: claim.Derived,
			Statement: "Linear units with the readout a learn as one linear student does at the rate η|a|².",
			Sides:     [2]string{"the ODE of a network", "the ODE of a linear student"},
		}, linearTest, 0.001),
		claim.New(verify.Claim{
			ID: "network/saad-solla", Source: "Saad and Solla, Phys. Rev. E 52, 4225 (1995)",
			Statement: "With erf units, the squared loss and every label, the ODE is that of Saad and Solla.",
			Sides:     [2]string{"the ODE, by quadrature", "their closed forms, for a teacher that gives a sign"},
		}, closedFormTest, claim.Unchanged, map[string]claim.Change{
			"η off by 0.1%": claim.EtaTimes(1.001),
			"tanh units":    withActivation(model.Tanh),
		}),
	}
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

func referenceTest(t *claim.T, wrong claim.Change) {
	file := claim.Must(reference.Load[struct{ Limit []referenceCase }]("networks.json"))
	for _, c := range file.Limit {
		if !t.Full && len(c.Readout) > 2 {
			continue
		}
		if !t.Full && len(c.Readout) == 2 {
			c.Rows = c.Rows[:1]
		}
		c.compare(t, wrong)
	}
}

func (c referenceCase) compare(t *claim.T, wrong claim.Change) {
	var times []float64
	for _, row := range c.Rows {
		times = append(times, row.T)
	}
	c.Q0 = 1
	p := t.Problem(c.Setting, times[len(times)-1], wrong)
	p.Network = &model.Network{Readout: c.Readout, Activation: c.Activation, Overlaps: c.Start.M, Gram: c.Start.Gram}
	limit := t.Limit(p, times...)
	for i, row := range c.Rows {
		compare := func(name string, got, want, ourError, theirError float64) {
			name = fmt.Sprintf("%v, %s: %s at t = %g", p.Network, c.Policy, name, row.T)
			tolerance, reason := 2e-5*max(1, math.Abs(want)), "the stated accuracy for one or two units"
			if len(c.Readout) > 2 {
				tolerance, reason = ourError+theirError, "the error estimates of both sides"
			}
			t.Add(check.Close(name, got, want, tolerance, reason))
		}
		got, errors := limit.Points[i], limit.Errors[i]
		compare("error", got.Error, row.Error, errors.Error, c.Accuracy.Error)
		compare("queries", got.Queries, row.Queries, errors.Queries, c.Accuracy.Queries)
		compare("mistakes", got.Mistakes, row.Mistakes, errors.Mistakes, c.Accuracy.Mistakes)
		units := limit.Units[i]
		compare("the largest gap in the overlaps", row.distance(units.Network), 0, units.Error, c.Accuracy.State)
	}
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

func linearTest(t *claim.T, wrong claim.Change) {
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
		want := t.LimitAt(linear, 5)
		wrong(&p)
		got := t.LimitAt(p, 5)
		tolerance, reason := 1e-7, "the stated accuracy for one unit"
		if p.Network.Units() == 2 {
			tolerance, reason = 2e-5, "the stated accuracy for two units"
		}
		for _, q := range model.Quantities() {
			name := fmt.Sprintf("K = %d, %v, %v: %v", p.Network.Units(), p.Rule, p.Policy, q)
			t.Add(check.Close(name, got.Get(q), want.Get(q), tolerance, reason))
		}
	}
}

// squaredLoss is ½(1 − h)², which is ½(y − f)² for a label y = ±1.
type squaredLoss struct{}

func (squaredLoss) Gain(h float64) float64 { return 1 - h }
func (squaredLoss) Loss(h float64) float64 { return (1 - h) * (1 - h) / 2 }
func (squaredLoss) Kinks() []float64       { return nil }

func closedFormTest(t *claim.T, wrong claim.Change) {
	const horizon = 5
	readouts := [][]float64{{1, 1}, {1.5}, {1, -0.5, 0.7, 0.3}}
	for _, readout := range check.ByTier(t.Env, readouts[:2], readouts) {
		p := problem(squaredLoss{}, model.All{}, model.Erf, readout...)
		want := claim.Must(saadsolla.Solve(t.Ctx, *p.Network, p.Eta, horizon))
		wrong(&p)
		got := t.Limit(p, horizon).Units[0]
		t.Add(check.Close(fmt.Sprintf("K = %d: the largest gap in the overlaps", len(readout)),
			overlaps{want.Overlaps, want.Gram}.distance(got.Network), 0, got.Error, "the ODE's own error estimate"))
	}
}

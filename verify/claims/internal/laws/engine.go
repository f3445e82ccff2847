package laws

import (
	"context"
	"fmt"
	"math"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
	"github.com/margincheck/margincheck/verify/claims/internal/study"
)

func engineClaim() verify.Claim {
	first := engineCases()[:1]
	return verify.Claim{
		ID: "laws/event-engine", Source: derived,
		Statement: "The event engine skips steps, yet has the vector engine's law, for policies of the state, " +
			"time and chance.",
		Sides: [2]string{"the event engine", "the vector engine"},
		Test:  sameLawAsVector(engineCases(), func(*model.Problem, *sim.Options) {}),
		Faults: []verify.Fault{
			{Name: "a threshold 10% too narrow", Test: sameLawAsVector(first, func(p *model.Problem, _ *sim.Options) {
				p.Policy = model.MyopicCost(0.124, model.Noise{})
			})},
			{
				Name: "no step skipped",
				Test: sameLawAsVector(first, func(_ *model.Problem, o *sim.Options) { o.Engine = sim.Reduced }),
			},
		},
	}
}

// coin queries with probability 0.6 inside |ω| < 6/t.
type coin struct{ model.KOverT }

func (c coin) Prob(s model.State, margin float64) float64 { return 0.6 * c.KOverT.Prob(s, margin) }

// lopsided reads its own queries, favours positive margins, and widens at t = 30.
type lopsided struct{}

func (p lopsided) Prob(s model.State, margin float64) float64 {
	if reach, _ := p.Reach(s); -reach/3 < margin && margin < reach {
		return 1
	}
	return 0
}

func (lopsided) Reach(s model.State) (margin, until float64) {
	if s.T < 30 {
		return 0.2 / (1 + s.Queries), 30
	}
	return 0.8 / (1 + s.Queries), math.Inf(1)
}

type engineCase struct {
	name     string
	problem  model.Problem
	fullOnly bool
}

func engineCases() []engineCase {
	ahead := func(p model.Problem) model.Problem {
		p.M0 = 0.8
		return p
	}
	return []engineCase{
		{"myopic-cost", myopic(model.Adatron{}, 1.5, 0.1), false},
		{"0.6 inside 6/t", ahead(problem(model.Adatron{}, coin{model.KOverT{K: 6}}, 2, 0.1)), false},
		{"lopsided", ahead(problem(model.Perceptron{}, lopsided{}, 0.5, 0.1)), false},
		{"k-over-t:9", problem(model.Adatron{}, model.KOverT{K: 9}, 2, 0.1), true},
		{"logistic myopic-cost", myopic(model.Logistic{}, 1, 0.2), true},
	}
}

func sameLawAsVector(cases []engineCase, spoil func(*model.Problem, *sim.Options)) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		for _, d := range check.ByTier(env, []int{6}, []int{2, 8}) {
			for _, c := range cases {
				if c.fullOnly && (!env.Full || d == 2) {
					continue
				}
				label := fmt.Sprintf("%s, d = %d", c.name, d)
				o := sim.Options{
					D: d, Runs: check.ByTier(env, 2000, 15000), Times: []float64{8, 60}, Workers: env.Workers,
				}
				event, vector, spoiled := o, o, c.problem
				event.Engine, event.Seed = sim.Event, check.Seed(env, label+" event")
				vector.Engine, vector.Seed = sim.Vector, check.Seed(env, label+" vector")
				spoil(&spoiled, &event)
				a, err := study.Sample(ctx, sim.Each, spoiled, event)
				if err != nil {
					return nil, err
				}
				b, err := study.Sample(ctx, sim.Each, c.problem, vector)
				if err != nil {
					return nil, err
				}
				skipped, err := skipsSteps(ctx, spoiled, event)
				if err != nil {
					return nil, err
				}
				checks = append(checks, check.Prefixed(label,
					append(compareRuns(a, b, o.Times, check.ByTier(env, 0.17, 0.06)), skipped))...)
			}
		}
		return checks, nil
	}
}

var compared = []model.Quantity{model.Norm2, model.Error, model.Queries, model.Mistakes}

func compareRuns(a, b []study.Values, times []float64, resolution float64) (checks []verify.Check) {
	for i, t := range times {
		for _, q := range compared {
			checks = append(checks,
				check.SameLaw(fmt.Sprintf("law of %s at t = %g", q, t), a[i][q], b[i][q], resolution))
		}
	}
	// A shift shows sooner in a mean than in the distance between two laws.
	last := len(times) - 1
	for _, q := range []model.Quantity{model.Queries, model.Mistakes} {
		checks = append(checks, check.SameMean(fmt.Sprintf("mean of %s at t = %g", q, times[last]), a[last][q],
			b[last][q], 2.5*resolution))
	}
	return checks
}

// skipsSteps checks that the comparison is not one of ordinary steps alone.
func skipsSteps(ctx context.Context, p model.Problem, o sim.Options) (verify.Check, error) {
	const most = 0.75
	o.Runs = 400
	s, err := sim.Ensemble(ctx, p, o)
	share := check.Sampled{
		Value: s.Events / (o.Times[len(o.Times)-1] * float64(o.D)),
		SE:    0.5 / math.Sqrt(float64(o.Runs)), Runs: o.Runs, // the most that a share can vary
	}
	return share.Below("share of the steps that were looked at", most), err
}

package kernels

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

func sameLawClaim() verify.Claim {
	return verify.Claim{
		ID: "kernels/same-law", Source: derived,
		Statement: "On every kernel of this CPU, the vector and reduced engines give the same " +
			"distribution of results as the vector engine in plain Go.",
		Sides: [2]string{"the portable vector engine", "each other engine and kernel"},
		Test:  sameLaw(func(*model.Problem, *sim.Options) {}),
		Faults: []verify.Fault{
			// For Adatron, noise of variance v acts on (m, q) as η·v does, with a narrower band.
			{Name: "noise of variance 1.1", Test: sameLaw(func(p *model.Problem, _ *sim.Options) {
				p.Eta *= 1.1
				p.Policy = model.Band{Lo: band.Lo / math.Sqrt(1.1), Hi: band.Hi / math.Sqrt(1.1)}
			})},
			{Name: "a coordinate dropped", Test: sameLaw(func(_ *model.Problem, o *sim.Options) { o.D-- })},
		},
	}
}

// band has both edges in play, and leaves mistakes on either side.
var band = model.Band{Lo: 0.1, Hi: 1.5}

var compared = []model.Quantity{model.Overlap, model.Norm2, model.Cost}

// sameLaw returns the test, with spoil applied to all but the referee.
func sameLaw(spoil func(*model.Problem, *sim.Options)) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, err error) {
		problem := model.Problem{Rule: model.Adatron{}, Policy: band, Eta: 1.5, Delta: 0.1, Q0: 1}
		// The first d is in double precision. The second is in single precision, and no whole number of vectors.
		for _, d := range []int{3, singleFrom + 3} {
			options := sim.Options{
				D: d, Times: []float64{1}, Runs: check.ByTier(env, 4000, 80_000),
				Workers: env.Workers, Engine: sim.Vector, Kernel: "portable",
			}
			referee, err := sample(ctx, env, problem, options)
			if err != nil {
				return nil, err
			}
			for _, o := range rivals(options) {
				p, name := problem, label(o)
				spoil(&p, &o)
				rival, err := sample(ctx, env, p, o)
				if err != nil {
					return nil, err
				}
				for _, q := range compared {
					checks = append(checks,
						check.SameLaw(name+": "+q.String(), rival[q], referee[q], check.ByTier(env, 0.1, 0.025)))
				}
			}
		}
		return checks, nil
	}
}

// rivals returns the referee's options with every other engine and kernel.
func rivals(referee sim.Options) (others []sim.Options) {
	o := referee
	for _, o.Kernel = range sim.Kernels() {
		for _, o.Engine = range []sim.Engine{sim.Vector, sim.Reduced} {
			if o.Kernel != referee.Kernel || o.Engine != referee.Engine {
				others = append(others, o)
			}
		}
	}
	return others
}

func label(o sim.Options) string { return fmt.Sprintf("%s on %s, d = %d", o.Engine, o.Kernel, o.D) }

// sample returns the final values, on a seed of their own.
func sample(ctx context.Context, env verify.Env, p model.Problem, o sim.Options) (study.Values, error) {
	o.Seed = check.Seed(env, label(o))
	samples, err := study.Sample(ctx, sim.Each, p, o)
	return samples[0], err
}

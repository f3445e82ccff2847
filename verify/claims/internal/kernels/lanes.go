package kernels

import (
	"context"
	"fmt"
	"strings"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func lanesClaim() verify.Claim {
	const policy = "expr:exp(-margin^2*t/s); s(0) = 1; ds/dt = s*(wrong - 0.3*queried)"
	late := strings.Replace(policy, "*t/", "*(t + 1/20)/", 1)
	both := func(packed string) verify.Test {
		return func(ctx context.Context, env verify.Env) ([]verify.Check, error) {
			groups := []model.Group{{Variance: 2, Share: 1, Teacher: 1}, {Variance: 0.5, Share: 3, Teacher: 1}}
			plain, err := packedAgainstAlone(packed, policy, nil)(ctx, env)
			if err != nil {
				return nil, err
			}
			grouped, err := packedAgainstAlone(packed, policy, &model.Spectrum{Groups: groups})(ctx, env)
			return append(plain, check.Prefixed("with a spectrum", grouped)...), err
		}
	}
	return verify.Claim{
		ID: "kernels/lanes", Source: derived,
		Statement: "On every kernel of this CPU, a run gives the same bits whether it is stepped " +
			"together with others, in lanes, or on its own.",
		Sides: [2]string{
			"array programs, on many runs at once", "a call of the policy and the rule for each sample",
		},
		Test: both(policy),
		Faults: []verify.Fault{
			{Name: "the time of the next step", Test: both(late)},
		},
	}
}

func packedAgainstAlone(packedPolicy, lonePolicy string, spectrum *model.Spectrum) verify.Test {
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		const most = 2*array.Width + 1
		ends := func(policy string, o sim.Options) (points []model.Point, _ error) {
			p := model.Problem{
				Rule: model.Logistic{}, Eta: 2, Delta: 0.1, Q0: 1, Spectrum: spectrum,
				Noise: model.Noise{Flip: 0.1, Sigma: 0.3}, Decay: 0.1, Rate: model.Anneal{Tau: 2, Power: 1},
			}
			p, _, err := catalog.WithPolicy(ctx, p, policy, o.Times[0])
			if err != nil {
				return nil, err
			}
			err = sim.Each(ctx, p, o, func(_ int, run []model.Point) error {
				points = append(points, run[0])
				return nil
			})
			return points, err
		}
		for _, name := range sim.Kernels() {
			// With a worker for each run, none shares a pack.
			o := sim.Options{D: 20, Runs: most, Workers: most, Times: []float64{8}, Seed: env.Seed}
			o.Engine, o.Kernel = sim.Reduced, name
			alone, err := ends(lonePolicy, o)
			if err != nil {
				return nil, err
			}
			o.Workers = 1
			for _, o.Runs = range []int{5, array.Width - 1, array.Width, array.Width + 1, most} {
				packed, err := ends(packedPolicy, o)
				if err != nil {
					return nil, err
				}
				same := 0.0
				for i, end := range packed {
					if end == alone[i] {
						same++
					}
				}
				checks = append(checks,
					check.Close(fmt.Sprintf("%s: equal runs of %d", name, o.Runs), same, float64(o.Runs), 0,
						"both take the same operations on the same stream"))
			}
		}
		return checks, nil
	}
}

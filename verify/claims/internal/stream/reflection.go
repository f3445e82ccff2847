package stream

import (
	"context"
	"fmt"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/check"
)

func reflectionClaim() verify.Claim {
	return verify.Claim{
		ID: "stream/unit-rows-conserve-q", Source: derived,
		Statement: "On any data with rows of norm √d, Adatron at η = 2 is a reflection and leaves q exactly at q0.",
		Sides:     [2]string{"the identity", "epochs over noisy data"},
		Test:      reflectionTest(unitRows, 2),
		Faults: []verify.Fault{
			{Name: "rows left at their own lengths", Test: reflectionTest("standardise", 2)},
			{Name: "η off by 2%", Test: reflectionTest(unitRows, 2.04)},
		},
	}
}

func reflectionTest(steps string, eta float64) verify.Test {
	const rows, q0 = 2000, 3
	return func(ctx context.Context, env verify.Env) (checks []verify.Check, _ error) {
		for _, d := range []int{2, 11, 40} {
			data, err := stream.Prepare(awkwardData(env.Seed, rows, d), steps)
			if err != nil {
				return nil, err
			}
			run, err := stream.Epoch(ctx, data, stream.Method{Policy: model.All{}},
				stream.Learner{Rule: model.Adatron{}, Eta: eta, Q0: q0}, env.Seed)
			if err != nil {
				return nil, err
			}
			checks = append(checks, check.Close(fmt.Sprint("q at d = ", d), run.Norm2, q0,
				q0*rows*float64(d)*0x1p-52, "a rounding for each entry of each row"))
		}
		return checks, nil
	}
}

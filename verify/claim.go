package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/parallel"
)

// Claim is a statement that two independent computations test.
type Claim struct {
	ID        string    // stable, such as "limit/adatron-inner"
	Statement string    // one sentence
	Source    string    // a paper, or "derived here"
	Sides     [2]string // the two computations
	FullOnly  bool      // too heavy for the quick tier

	Test Test
	// Faults are wrong sides that the test must catch.
	Faults []Fault
}

// Test computes the sides of a claim and compares them.
type Test func(ctx context.Context, env Env) ([]Check, error)

// Fault is a claim's test with one side made wrong on purpose.
type Fault struct {
	Name string
	Test Test
}

// Env is what a test runs with.
type Env struct {
	Seed    uint64 // each claim receives its own, made from this and its id
	Full    bool   // the full tier: more samples, sharper checks
	Workers int    // 0 means one for each core
}

// Result is the outcome of one claim.
type Result struct {
	Claim   Claim
	Checks  []Check
	Err     error // set if the test crashed or could not run
	Verdict Verdict
}

// Worst returns the check with the worst verdict and, among those, the one that
// uses most of its tolerance. It returns the zero Check if there is none.
func (r Result) Worst() Check {
	if len(r.Checks) == 0 {
		return Check{}
	}
	return slices.MaxFunc(r.Checks, func(a, b Check) int {
		return cmp.Or(cmp.Compare(a.Verdict.severity(), b.Verdict.severity()), cmp.Compare(a.usage(), b.usage()))
	})
}

// Run tests the claims on all cores, and calls done (if not nil) with each
// result in order. Each verdict follows from the numbers, as [Check] says.
// A claim's result does not depend on which others run. Run
// returns an error only if it is cancelled, or if the claims hold so many
// statistical checks that a correct build would fail more than 1 run in 1000.
func Run(ctx context.Context, claims []Claim, env Env, done func(Result)) ([]Result, error) {
	var results []Result
	var statistical int
	err := parallel.Ordered(ctx, len(claims), env.Workers,
		func(ctx context.Context, i int) (Result, error) { return evaluate(ctx, claims[i], env), ctx.Err() },
		func(_ int, r Result) error {
			results = append(results, r)
			for _, c := range r.Checks {
				if c.Statistical {
					statistical++
				}
			}
			if done != nil {
				done(r)
			}
			return nil
		})
	if err == nil && statistical > evidence.MaxChecks {
		err = fmt.Errorf("%d statistical checks ran, and the false-alarm budget covers %d",
			statistical, evidence.MaxChecks)
	}
	return results, err
}

func evaluate(ctx context.Context, claim Claim, env Env) (r Result) {
	r = Result{Claim: claim, Verdict: Fail}
	defer func() {
		if cause := recover(); cause != nil {
			r.Err = fmt.Errorf("crashed: %v", cause)
		}
	}()
	env.Seed = rng.New(env.Seed, rng.Key(claim.ID)).Uint64()
	checks, err := claim.Test(ctx, env)
	for _, c := range checks {
		c.Verdict = c.outcome()
		r.Checks = append(r.Checks, c)
	}
	r.Err = err
	if err == nil {
		r.Verdict = Overall(r.Checks)
	}
	return r
}

package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
)

func buildKOverT(ctx context.Context, r *request) error {
	switch strings.ToLower(strings.TrimSpace(r.argument)) {
	case "myopic":
		return r.kFromLaw(ctx, asymptotics.AdatronMyopic)
	case "best":
		return r.kFromLaw(ctx, asymptotics.BestKOverT)
	}
	x, err := r.numbers()
	if err != nil {
		return r.refuse("write it as k-over-t:K, where K is a finite number, myopic or best")
	}
	r.problem.Policy = model.KOverT{K: x[0]}
	return nil
}

type adatronLaw func(eta, delta, rho float64) (asymptotics.AdatronLaw, error)

// kFromLaw sets the K at which K/√q∞ is that of a large-time law of Adatron.
func (r *request) kFromLaw(ctx context.Context, solve adatronLaw) error {
	p := r.problem
	if err := p.Only(r.text, model.Flips); err != nil {
		return err
	}
	if !model.SameRule(p.Rule, model.Adatron{}) {
		return fail.NoAnswer("%s takes K from a law of adatron, which does not hold for this rule; "+
			"give K as a number", r.text)
	}
	law, err := solve(p.Eta, p.Delta, p.Noise.Flip)
	if err != nil {
		return fmt.Errorf("%s: %w", r.text, err)
	}
	critical, err := asymptotics.CriticalKOverT(p.Eta, p.Delta, p.Noise.Flip)
	if err != nil {
		return err
	}
	k, err := kWithRatio(ctx, p, law.Threshold, critical.Z)
	if err != nil {
		return fmt.Errorf("%s: %w", r.text, err)
	}
	r.problem.Policy = model.KOverT{K: k}
	if law.Z < critical.Z {
		r.warnings = append(r.warnings, fmt.Sprintf(
			"%s is K = %.6g. At this Δ it buys as many labels as the myopic policy, "+
				"but settles at a smaller error", r.text, k))
	}
	return nil
}

// kWithRatio returns the K at which the ODE keeps learning, and ends with K/√q = ratio. The final q
// depends on K, except at η = 2. A path that keeps learning ends with its threshold above criticalZ·√q tan θ.
func kWithRatio(ctx context.Context, p model.Problem, ratio, criticalZ float64) (float64, error) {
	const tolerance, stride, strides = 1e-6, 1.6, 40
	late := 1e6 * ratio // The law sets in at about t = ratio, and q then settles as 1/t.
	var failure error
	// miss is ln(K/(ratio·√q)), or ±1 where the path leaves the law.
	miss := func(k float64) float64 {
		p.Policy = model.KOverT{K: k}
		end, err := theory.Curve(ctx, p, []float64{late})
		if errors.Is(err, model.ErrDiverged) { // It buys too many labels.
			return 1
		}
		if err != nil {
			failure = err
			return 0
		}
		scaled := k / math.Sqrt(end[0].Norm2)
		if stalled := scaled < criticalZ/2*late*math.Pi*end[0].Error; stalled {
			return -1
		}
		return math.Log(scaled / ratio)
	}
	k := ratio * math.Sqrt(p.Q0)
	first := miss(k)
	if math.Abs(first) < tolerance {
		return k, failure
	}
	factor := math.Pow(stride, -math.Copysign(1, first))
	for range strides {
		if miss(k*factor)*first <= 0 {
			root, err := numeric.Root(miss, k, k*factor, tolerance*k)
			if err != nil || math.Abs(miss(root)) < 100*tolerance {
				return root, cmp.Or(failure, err)
			}
			break
		}
		k *= factor
	}
	return 0, fail.NoAnswer("from this start no K ends with K/√q = %.6g, as the law needs: learning stalls, "+
		"or q runs away; give K as a number", ratio)
}

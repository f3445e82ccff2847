package catalog

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

func kOverTEntry() entry {
	return entry{"k-over-t:K", func(_ context.Context, r *request) error {
		switch strings.ToLower(strings.TrimSpace(r.argument)) {
		case "myopic":
			return r.kFromLaw(asymptotics.AdatronMyopic)
		case "best":
			return r.kFromLaw(asymptotics.BestKOverT)
		}
		x, err := r.numbers()
		if err != nil {
			return fail.Param("policy", strconv.Quote(r.text), "write it as k-over-t:K, where K is a finite number, myopic or best")
		}
		r.problem.Policy = model.KOverT{K: x[0]}
		return nil
	}}
}

// kFromLaw takes K from a large-time law of Adatron, at q∞ = q0.
func (r *request) kFromLaw(solve func(eta, delta, rho float64) (asymptotics.AdatronLaw, error)) error {
	p, rho := r.problem, r.problem.Noise.Flip
	if err := p.Only(r.text, model.Flips); err != nil {
		return err
	}
	law, err := solve(p.Eta, p.Delta, rho)
	if err != nil {
		return fmt.Errorf("%s: %w", r.text, err)
	}
	critical, err := asymptotics.CriticalKOverT(p.Eta, p.Delta, rho)
	if err != nil {
		return err
	}
	policy := model.KOverT{K: law.Threshold * math.Sqrt(p.Q0)}
	r.problem.Policy = policy
	warn := func(format string, args ...any) {
		r.warnings = append(r.warnings, fmt.Sprintf("%s is K = %.6g, ", r.text, policy.K)+fmt.Sprintf(format, args...))
	}
	switch {
	case !model.SameRule(p.Rule, model.Adatron{}):
		warn("from a law of Adatron that does not hold for this rule")
	case p.Eta != 2:
		warn("which takes q to stay at q0; it does so only at η = 2")
	case law.Z < critical.Z:
		warn("which at this Δ does not reproduce the myopic rule: it settles on another solution, with a smaller error")
	}
	return nil
}

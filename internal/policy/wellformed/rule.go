package wellformed

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// CheckRule tests the promises of the problem's rule at the start and, if they
// hold there, along a run. It returns the first counter-example, or why the run cannot be made.
func CheckRule(ctx context.Context, p model.Problem, horizon float64, seed uint64) error {
	if err := p.Validate(); err != nil {
		return err
	}
	if err := ruleAt(p, p.Start()); err != nil {
		return err
	}
	states, err := visit(ctx, p, horizon, seed)
	const stride = 8
	for i := len(states) - 1; i > 0 && err == nil; i -= stride {
		err = ruleAt(p, states[i])
	}
	return err
}

func ruleAt(p model.Problem, s model.State) error {
	rule, grid := p.RuleAt(s), append(margins(s), 0)
	slices.Sort(grid)
	err := finiteAndPure(rule, grid)
	if err == nil {
		err = cmp.Or(jumpsAreKinks(rule, grid), gainIsSlope(rule, grid))
	}
	if _, stateful := p.Rule.(model.Stateful); stateful && err != nil {
		return fmt.Errorf("%w, at t = %.6g", err, s.T)
	}
	return err
}

func finiteAndPure(rule model.Rule, grid []float64) error {
	gains := make([]float64, len(grid))
	for i, h := range grid {
		gains[i] = rule.Gain(h)
		if !numeric.Finite(gains[i]) {
			return fmt.Errorf("gain: Gain(%.6g) is %g", h, gains[i])
		}
	}
	for i, h := range slices.Backward(grid) {
		if again := rule.Gain(h); again != gains[i] {
			return fmt.Errorf("gain: Gain(%.6g) gave %g and later %g", h, gains[i], again)
		}
	}
	return nil
}

func jumpsAreKinks(rule model.Rule, grid []float64) error {
	kinks, declared := model.Kinks(rule)
	if !declared {
		return nil
	}
	return eachJump(rule.Gain, grid, func(_, h float64) error {
		atZero := math.Abs(h) < slack*grid[len(grid)-1]
		near := func(kink float64) bool { return math.Abs(math.Abs(kink/h)-1) <= slack }
		if atZero || slices.ContainsFunc(kinks, near) {
			return nil
		}
		return fmt.Errorf("kinks: Gain jumps at h = %.9g, but Kinks gave %.9g", h, kinks)
	})
}

// gainIsSlope compares the fall of the loss with the integral of the gain, which holds across kinks too.
func gainIsSlope(rule model.Rule, grid []float64) error {
	const accuracy, rounding = 1e-5, 1e-10
	kinks, _ := model.Kinks(rule)
	// A loss such as ln(1 + e⁻ʰ), written plainly, keeps no relative accuracy where it is small.
	size := 1 + math.Abs(rule.Loss(0))
	for i, to := range grid[1:] {
		from := grid[i]
		breaks := []float64{from, to}
		if _, jump, ok := numeric.Jump(rule.Gain, from, to, rule.Gain(from), rule.Gain(to)); ok {
			breaks = append(breaks, jump)
		}
		for _, k := range kinks {
			breaks = append(breaks, min(max(k, from), to), min(max(-k, from), to))
		}
		slices.Sort(breaks)
		area, err := numeric.Integral(rule.Gain, rounding, slices.Compact(breaks)...)
		if err != nil { // The gain is only rounding noise here.
			continue
		}
		// The quadrature can miss a kink that is not declared, but by little against the gain's own change.
		missed := 1e-3 * math.Abs(rule.Gain(to)-rule.Gain(from)) * (to - from)
		loss := rule.Loss(from)
		fall, allowed := loss-rule.Loss(to), accuracy*math.Abs(area)+missed+rounding*(size+math.Abs(loss))
		if !numeric.Finite(fall) || math.Abs(fall-area) > allowed {
			return fmt.Errorf("gain: Gain is not −Loss′: from h = %.6g to %.6g its mean is %.6g, "+
				"and that of −Loss′ is %.6g", from, to, area/(to-from), fall/(to-from))
		}
	}
	return nil
}

package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// MaxVariables is the number of variables that a policy may keep.
const MaxVariables = 8

// maxVariable bounds the size of a variable, so that its square fits a float64.
const maxVariable = 1e100

// Memory holds one number for each variable of a [Remembering] policy, in the
// order of its Variables. The entries after those are 0.
type Memory [MaxVariables]float64

// Variable is a number that a policy keeps during a run.
type Variable struct {
	Name  string  // for tables and figures
	Start float64 // its value at t = 0
}

// Remembering is a [Policy] with slow memory. It reads its variables in
// State.Memory, and after each sample each of them grows by its rate over d.
// They concentrate as m and q do, so unlike an [Adaptive] rule it has an ODE.
//
// What the policy promises by [Edged], [Timed], [Switched] and [Blind] must hold for its rates too.
type Remembering interface {
	Policy
	// Variables lists up to [MaxVariables]. With none, the policy has no memory.
	Variables() []Variable
	// Rates returns the rate of each variable at a sample with this margin. The state
	// is the one before the sample. Queried tells whether the label was bought, and
	// wrong whether it was bought and differed from the prediction. It must be pure.
	Rates(s State, margin float64, queried, wrong bool) Memory
}

// Variables returns those of a [Remembering] policy, and nil for any other.
func Variables(policy Policy) []Variable {
	if remembering, ok := policy.(Remembering); ok {
		return remembering.Variables()
	}
	return nil
}

// StartMemory returns a fresh memory for the policy at t = 0, or nil if it has no variables.
func StartMemory(policy Policy) *Memory {
	variables := Variables(policy)
	if len(variables) == 0 {
		return nil
	}
	memory := new(Memory)
	for i, v := range variables[:min(len(variables), MaxVariables)] {
		memory[i] = v.Start
	}
	return memory
}

// Remember adds the rates of one sample, over d, to s.Memory. It fails as [CheckMemory] and [RatesError] do.
func Remember(policy Remembering, s State, margin float64, queried, wrong bool, d int) error {
	next, step := policy.Rates(s, margin, queried, wrong), 1/float64(d)
	for i, rate := range &next {
		next[i] = s.Memory[i] + float64(rate*step) // The conversion keeps the product from fusing with the sum.
	}
	if !slices.ContainsFunc(next[:], Overflowed) {
		*s.Memory = next
		return nil
	}
	if err := RatesError(policy, s, margin, queried, wrong); err != nil {
		return err
	}
	*s.Memory = next
	return CheckMemory(policy, s)
}

// Overflowed reports whether a variable is NaN, or past 1e100 in size.
func Overflowed(variable float64) bool { return !(math.Abs(variable) <= maxVariable) }

// CheckMemory returns an [ErrInvalid] that names the first variable of the state that has [Overflowed].
func CheckMemory(policy Policy, s State) error {
	for i, v := range Variables(policy) {
		if Overflowed(s.Memory[i]) {
			return kindError{ErrInvalid, fmt.Sprintf(
				"the policy's variable %s overflows at t = %.6g: it must stay within ±%.0e", v.Name, s.T, maxVariable)}
		}
	}
	return nil
}

// explainedRates is a formula, which can name the term that made a rate NaN.
type explainedRates interface {
	ExplainRate(variable int, s State, margin float64, queried, wrong bool) string
}

// RatesError returns an [ErrInvalid] that names the first rate at this sample that is not finite, or nil.
func RatesError(policy Remembering, s State, margin float64, queried, wrong bool) error {
	rates := policy.Rates(s, margin, queried, wrong)
	for i, v := range policy.Variables() {
		if math.Abs(rates[i]) <= math.MaxFloat64 {
			continue
		}
		var cause string
		if f, ok := policy.(explainedRates); ok {
			cause = f.ExplainRate(i, s, margin, queried, wrong)
		}
		return kindError{ErrInvalid, fmt.Sprintf("the rate of the policy's variable %s is %g at t = %.6g "+
			"and margin = %.6g%s: it must be finite", v.Name, rates[i], s.T, margin, because(cause))}
	}
	return nil
}

func validateVariables(policy Policy) error {
	variables := Variables(policy)
	if len(variables) > MaxVariables {
		return require(false, "policy", policy, fmt.Sprintf("it may have at most %d variables", MaxVariables))
	}
	taken := []string{"", "t", "d", "run", "regret", "stalled"} // Tables have these columns too.
	for _, q := range Quantities() {
		taken = append(taken, q.String())
	}
	for _, v := range variables {
		switch {
		case slices.Contains(taken, v.Name):
			return require(false, "policy", policy, fmt.Sprintf("the name %q is taken; rename the variable", v.Name))
		case Overflowed(v.Start):
			return require(false, "policy", policy, fmt.Sprintf("the variable %s must start within ±1e100", v.Name))
		}
		taken = append(taken, v.Name)
	}
	return nil
}

// CheckFirstRates returns the [RatesError] of a valid problem at t = 0, on a grid of margins and after each outcome
// that can happen. Every run takes a step at that time, but the ODE starts just after it and would miss a pole there.
func (p Problem) CheckFirstRates() (err error) {
	if len(Variables(p.Policy)) == 0 {
		return nil
	}
	policy, s := p.Policy.(Remembering), p.Start()
	root := math.Sqrt(s.Norm2)
	for size := 4 * root; size > 1e-6*root && err == nil; size *= 0.8 {
		for _, margin := range [...]float64{size, -size} {
			prob := policy.Prob(s, margin)
			if prob < 1 {
				err = cmp.Or(err, RatesError(policy, s, margin, false, false))
			}
			if prob > 0 {
				err = cmp.Or(err, RatesError(policy, s, margin, true, false), RatesError(policy, s, margin, true, true))
			}
		}
	}
	return err
}

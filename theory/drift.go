package theory

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/system"
	"github.com/margincheck/margincheck/theory/internal/teacher"
)

// Drift returns the rate of change of each quantity at a state: d times the
// expected change in one step, as d → ∞. Let u = yω/√q be the signed margin,
// G = η g(√q u)/√q, and p̄ the mean of the policy at ±ω. With k = 1 − 2ρ,
// S = √(sin²θ + σ²), a = u cos θ/S and L = ρ + kΦ(a),
//
//	dθ/dt     = −⟨G k φ(a) sin θ/S − ½ G² cot θ L⟩
//	d ln q/dt = ⟨(2uG + G²) L⟩ − 2γ
//	dQ/dt     = ⟨L⟩
//	dM/dt     = ∫ 2φ(u) (1 − p̄) L du over u < 0,   where ⟨f⟩ = ∫ 2φ(u) p̄ f du.
//
// The state needs Perp > 0. The start of the problem plays no part. With a spectrum
// a state does not settle the drift, so the result is [model.ErrNoAnswer].
func Drift(p model.Problem, s model.State) (model.Point, error) {
	if _, err := system.New(p); err != nil {
		return model.Point{}, err
	}
	if err := p.Only("the drift at a state", teacher.Covered&^model.Anisotropic); err != nil {
		return model.Point{}, err
	}
	if !(s.Perp > 0 && math.Abs(math.Hypot(s.Overlap, s.Perp)/math.Sqrt(s.Norm2)-1) < 1e-9) {
		return model.Point{}, fail.Invalid("the state %+v needs Perp > 0 and Overlap² + Perp² = Norm2", s)
	}
	if s.Memory == nil && p.Features()&model.SlowMemory != 0 {
		return model.Point{}, fail.Invalid("the state needs a Memory, since the policy has variables")
	}
	isotropic := teacher.New(p)
	rates := isotropic.Start()
	if err := isotropic.DriftAt(s, nil, rates); err != nil {
		return model.Point{}, err
	}
	change := model.Point{T: s.T}
	for _, q := range p.Quantities() {
		change.Set(q, floats.Dot(isotropic.GradientAt(q, s), rates))
	}
	return change, nil
}

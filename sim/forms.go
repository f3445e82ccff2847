package sim

import (
	"sort"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
)

// A form is a policy or a rule as an array program. It takes the operations of
// Prob or Gain in their order, so that it gives the same bits. Only exact types
// have one, since a type that embeds another may change it. Any other is called
// lane by lane.

// myopic is the policy of [model.MyopicCostUnder].
type myopic interface {
	MyopicBound() (z, sigma float64)
}

// policyForm returns the vector of Prob, and whether that is never a fraction.
func (k *pack) policyForm(p *array.Program) (prob *array.Vector, certain bool) {
	constant := array.Constant
	size := func() *array.Vector { return p.Apply(array.Abs, &k.Margin) }
	between := func(lo, hi *array.Vector) *array.Vector {
		size := size()
		return p.Apply(array.Mul, p.Apply(array.Less, lo, size), p.Apply(array.Less, size, hi))
	}
	switch policy := k.problem.Policy.(type) {
	case model.All:
		return constant(1), true
	case model.None:
		return constant(0), true
	case model.Random:
		return constant(policy.P), false
	case model.Inner:
		return p.Apply(array.Less, size(), constant(policy.K)), true
	case model.Band:
		return between(constant(policy.Lo), constant(policy.Hi)), true
	case model.KOverT:
		t := p.Shared(func() float64 { return k.t })
		return p.Apply(array.Less, p.Apply(array.Mul, size(), t), constant(policy.K)), true
	case model.CesaBianchi:
		b := constant(policy.B)
		return p.Apply(array.Div, b, p.Apply(array.Add, b, size())), false
	case model.Exp:
		return p.Apply(array.Exp, p.Apply(array.Mul, constant(-policy.G), size())), false
	case model.Schedule:
		var block *model.Block
		chance := p.Shared(func() float64 {
			block = &policy.Blocks[sort.Search(len(policy.Blocks)-1, func(i int) bool { return k.t < policy.Blocks[i].End })]
			return block.P
		})
		lo, hi := p.Shared(func() float64 { return block.Lo }), p.Shared(func() float64 { return block.Hi })
		return p.Apply(array.Mul, chance, between(lo, hi)), false
	case myopic:
		z, sigma := policy.MyopicBound()
		spread := &k.Perp
		if sigma > 0 {
			noise := p.Apply(array.Mul, constant(sigma*sigma), &k.Norm2)
			spread = p.Apply(array.Sqrt, p.Apply(array.Add, p.Apply(array.Mul, spread, spread), noise))
		}
		bound := p.Apply(array.Mul, p.Apply(array.Mul, constant(z), spread), p.Apply(array.Sqrt, &k.Norm2))
		return p.Apply(array.Less, p.Apply(array.Mul, size(), &k.Overlap), bound), true
	case *formula.Policy:
		return policy.Append(p, k.inputs(&k.Margin)), policy.Condition()
	default:
		return p.Each(func(i int) float64 { return policy.Prob(k.stateOf(i), k.Margin[i]) }), false
	}
}

// ruleForm returns the vector of Gain.
func (k *pack) ruleForm(p *array.Program) *array.Vector {
	h, zero, one := &k.Signed, array.Constant(0), array.Constant(1)
	if f := formula.OfRule(k.problem.Rule); f != nil {
		return f.Append(p, k.inputs(h))
	}
	switch rule := k.problem.Rule.(type) {
	case model.Adatron:
		return p.Apply(array.Max, p.Apply(array.Neg, h), zero)
	case model.Perceptron:
		return p.Apply(array.Sub, one, p.Apply(array.Less, zero, h))
	case model.Hebb:
		return one
	case model.Logistic:
		return p.Apply(array.Div, one, p.Apply(array.Add, one, p.Apply(array.Exp, h)))
	case model.Hinge:
		return p.Apply(array.Less, h, one)
	case model.Stateful:
		return p.Each(func(i int) float64 { return rule.At(k.stateOf(i)).Gain(h[i]) })
	default:
		return p.Each(func(i int) float64 { return rule.Gain(h[i]) })
	}
}

func (k *pack) inputs(margin *array.Vector) formula.Lanes {
	return formula.Lanes{Time: &k.t, Margin: margin, Overlap: &k.Overlap, Norm2: &k.Norm2, State: k.stateOf}
}

func (k *pack) stateOf(lane int) model.State {
	return model.State{T: k.t, Norm2: k.Norm2[lane], Queries: float64(k.Queries[lane]) / k.d, Overlap: k.Overlap[lane], Perp: k.Perp[lane]}
}

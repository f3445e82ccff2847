package sim

import (
	"fmt"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
)

// formulaOf returns a formula that gives the same bits as a policy's Prob or a rule's Gain, or nil. It
// knows only exact types, since one that embeds another may change it. A gain reads h as the margin.
func formulaOf(part any) *formula.Expr {
	var text string
	switch p := part.(type) {
	case *formula.Policy:
		return p.Expr
	case model.All, model.Hebb:
		text = "true"
	case model.None:
		text = "false"
	case model.Random:
		text = fmt.Sprint(p.P)
	case model.Inner:
		text = fmt.Sprintf("abs(margin) < %g", p.K)
	case model.Band:
		text = fmt.Sprintf("%g < abs(margin) < %g", p.Lo, p.Hi)
	case model.KOverT:
		text = fmt.Sprintf("abs(margin)*t < %g", p.K)
	case model.CesaBianchi:
		text = fmt.Sprintf("%g/(%[1]g + abs(margin))", p.B)
	case model.Exp:
		text = fmt.Sprintf("exp(%g*abs(margin))", -p.G)
	case model.Adatron:
		text = "max(-margin, 0)"
	case model.Perceptron:
		text = "margin <= 0"
	case model.Logistic:
		text = "1/(1 + exp(margin))"
	case model.Hinge:
		text = "margin < 1"
	case model.Rule:
		return formula.OfRule(p)
	}
	compiled, err := formula.Compile(text, formula.Constants{})
	if err != nil {
		return nil
	}
	return compiled.Expr
}

// myopic is the policy of [model.MyopicCost].
type myopic interface {
	MyopicBound() (z, sigma float64)
}

// appendPolicy returns the vector of Prob, and whether that is never a fraction. It takes
// the operations of Prob in their order, or else calls it lane by lane.
func (k *pack) appendPolicy(p *array.Program) (prob *array.Vector, certain bool) {
	switch policy := k.problem.Policy.(type) {
	case *formula.Policy:
		return policy.AppendProb(p, k.inputs(&k.Margin)), policy.Condition()
	case model.Schedule:
		var block *model.Block
		chance := p.Shared(func() float64 {
			block = policy.At(k.t)
			return block.P
		})
		lo, hi := p.Shared(func() float64 { return block.Lo }), p.Shared(func() float64 { return block.Hi })
		size := p.Apply(array.Abs, &k.Margin)
		between := p.Apply(array.Mul, p.Apply(array.Less, lo, size), p.Apply(array.Less, size, hi))
		return p.Apply(array.Mul, chance, between), false
	case myopic:
		z, sigma := policy.MyopicBound()
		spread := &k.Perp
		if sigma > 0 {
			noise := p.Apply(array.Mul, array.Constant(sigma*sigma), &k.Norm2)
			spread = p.Apply(array.Sqrt, p.Apply(array.Add, p.Apply(array.Mul, spread, spread), noise))
		}
		bound := p.Apply(array.Mul, p.Apply(array.Mul, array.Constant(z), spread), p.Apply(array.Sqrt, &k.Norm2))
		return p.Apply(array.Less, p.Apply(array.Mul, p.Apply(array.Abs, &k.Margin), &k.Overlap), bound), true
	default:
		if f := formulaOf(policy); f != nil {
			return f.Append(p, k.inputs(&k.Margin)), f.Condition()
		}
		return p.Each(func(i int) float64 { return policy.Prob(k.stateOf(i), k.Margin[i]) }), false
	}
}

// appendRule returns the vector of Gain.
func (k *pack) appendRule(p *array.Program) *array.Vector {
	rule, h := k.problem.Rule, &k.Signed
	if f := formulaOf(rule); f != nil {
		return f.Append(p, k.inputs(h))
	}
	if stateful, ok := rule.(model.Stateful); ok {
		return p.Each(func(i int) float64 { return stateful.At(k.stateOf(i)).Gain(h[i]) })
	}
	return p.Each(func(i int) float64 { return rule.Gain(h[i]) })
}

func (k *pack) inputs(margin *array.Vector) formula.Lanes {
	in := formula.Lanes{
		Time: &k.t, D: k.d, Margin: margin, Overlap: &k.Overlap, Perp: &k.Perp, Norm2: &k.Norm2, Queries: &k.Queries,
	}
	if k.memory != nil {
		in.Memory = k.memory.values
	}
	return in
}

// stateOf returns the state of a lane. Its memory holds until the next call.
func (k *pack) stateOf(lane int) model.State {
	return model.State{
		T: k.t, Norm2: k.Norm2[lane], Queries: k.Queries[lane] / k.d,
		Overlap: k.Overlap[lane], Perp: k.Perp[lane], Memory: k.memory.of(lane),
	}
}

package teacher

import (
	"cmp"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
)

// node describes the samples with one value of |u|.
type node struct {
	margin.Sample
	queried, skipped float64 // the density 2φ(u), times p̄(u) and 1 − p̄(u)
	rates            [outcomes]margin.RateMoments
}

// rounding returns a few units in the last place of the density.
func (m *node) rounding() float64 { return 0x1p-50 * (m.queried + m.skipped) }

// integrand sets the terms of a node. They must be linear in its two weights.
type integrand func(m *node, terms []float64)

// averager takes averages over the margin. It reuses memory, so it serves one goroutine.
type averager struct {
	*margin.Learner
	signs      []float64 // of the margins at which the policy is asked
	variables  *margin.Variables
	bayes      *bayes // nil unless the regret is wanted
	work       int64  // in evaluations of the policy
	breaks     []float64
	quadrature numeric.Quadrature

	// The average in hand.
	state   model.State
	student margin.Student
	terms   integrand
	node    node
	failure error
}

func newAverager(p model.Problem) *averager {
	av := &averager{Learner: margin.NewLearner(p), signs: []float64{1, -1}}
	if margin.IsEven(p.Policy) {
		av.signs = av.signs[:1]
	}
	return av
}

// moveTo sets the state at which averages are taken.
func (av *averager) moveTo(s model.State) error {
	if err := cmp.Or(av.Check(s), av.variables.Check(s), av.Problem.CheckEdges(s)); err != nil {
		return err
	}
	av.state, av.student = s, av.At(s)
	av.split()
	return nil
}

// average sets dst to the integrals of the terms over |u|. See [numeric.Quadrature] for sizes and rounding.
func (av *averager) average(dst []float64, sizes int, tol float64, terms integrand,
	rounding func([]float64) bool,
) error {
	av.terms, av.failure = terms, nil
	av.quadrature.Sizes, av.quadrature.Rounding = sizes, rounding
	if err := av.quadrature.Integrate(dst, av.evaluate, av.breaks, tol); err != nil && av.failure == nil {
		return margin.TooRough(av.state.T, err)
	}
	return av.failure
}

func (av *averager) evaluate(u float64, terms []float64) {
	av.describe(u)
	av.terms(&av.node, terms)
}

// policyRounding bounds what the terms of the last node owe to the rounding of p̄. A formula
// for it errs by a few units in the last place of 1, even where p̄ or 1 − p̄ is far smaller.
func (av *averager) policyRounding(terms []float64) bool {
	m := &av.node
	if m.queried == 0 || m.skipped == 0 {
		return false
	}
	m.queried = m.rounding()
	m.skipped = m.queried
	av.terms(m, terms)
	return true
}

// describe sets the node, and the failure if it is the first.
func (av *averager) describe(u float64) {
	av.work++
	m, student := &av.node, &av.student
	var probs [2]float64
	for side, sign := range av.signs {
		omega := sign * student.Root * u
		prob := av.Problem.Policy.Prob(av.state, omega)
		if !(0 <= prob && prob <= 1) {
			av.failure = cmp.Or[error](av.failure, model.NewProbError(av.Problem.Policy, av.state, omega, prob))
			prob = math.NaN() // It ends the refinement.
		}
		probs[side], probs[1] = prob, prob // An even policy is asked only once.
	}
	if av.variables.Len > 0 {
		av.describeRates(student.Root*u, probs)
	}
	mean := (probs[0] + probs[1]) / 2
	density := 2 * numeric.NormalPDF(u)
	m.queried, m.skipped = density*mean, density*(1-mean)
	if mean == 0 {
		student.Skip(&m.Sample, u)
		return
	}
	student.Query(&m.Sample, u)
	if !numeric.Finite(m.Right.Step+m.Wrong.Step) && av.failure == nil {
		h := student.Root * u
		if numeric.Finite(m.Right.Step) {
			h = -h
		}
		av.failure = fail.Invalid("the rule's gain is %g at h = %g: it must be finite", student.Rule.Gain(h), h)
	}
}

// split sets the breaks to the ends of the student's panels, cut again at the policy's edges.
func (av *averager) split() {
	s, student := av.state, &av.student
	av.breaks = margin.Edges(av.breaks[:0], av.Problem.Policy, s, student.Root)
	av.work += margin.EdgeWork * int64(len(av.breaks))
	for i, edge := range av.breaks {
		av.breaks[i] = math.Abs(edge) / student.Root
	}
	breaks := slices.DeleteFunc(av.breaks, func(u float64) bool { return !(u < margin.Farthest) })
	for u := 0.0; u < margin.Farthest; u = student.PanelEnd(u, margin.Farthest) {
		breaks = append(breaks, u)
	}
	if av.bayes != nil {
		breaks = append(breaks, av.bayes.breaks...)
	}
	slices.Sort(breaks)
	av.breaks = append(slices.Compact(breaks), margin.Farthest)
}

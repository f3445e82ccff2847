package theory

import (
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/even"
)

// farthest is where integrals over u = |ω|/√q stop. The mass beyond is 4e-33.
const farthest = 12

// side describes the samples with one signed, normalised margin u = yω/√q.
type side struct {
	u     float64
	a     float64 // u cot θ
	share float64 // Φ(a): the chance that the label gives this sign to |u|
	pdf   float64 // φ(a)
	step  float64 // G = η g(√q u)/√q
}

// margin describes the samples with one value of |u|.
type margin struct {
	queried, skipped float64 // the density 2φ(u), times p̄(u) and 1 − p̄(u)
	right, wrong     side
}

// averager takes averages over the margin. It reuses memory, so it serves one goroutine.
type averager struct {
	problem    model.Problem
	signs      []float64 // of the margins at which the policy is asked
	ruleEdges  []float64
	breaks     []float64
	quadrature numeric.Quadrature
}

func newAverager(p model.Problem) (*averager, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if p.Adaptive != nil {
		return nil, fail.NoAnswer("this policy has memory, so it has no ODE; simulate and stream can run it")
	}
	signs := []float64{1, -1}
	if even.Marked(p.Policy) {
		signs = signs[:1]
	}
	return &averager{problem: p, signs: signs, ruleEdges: gainJumps(p.Rule)}, nil
}

// average sets dst to the integrals over |u| of the terms that f gives.
func (av *averager) average(dst []float64, s model.State, tol float64, f func(m *margin, terms []float64)) error {
	root, cot := math.Sqrt(s.Norm2), s.Overlap/s.Perp
	var failure error
	var m margin
	err := av.quadrature.Integrate(dst, func(u float64, terms []float64) {
		if err := av.describe(&m, s, u, root, cot); err != nil && failure == nil {
			failure = err
		}
		f(&m, terms)
	}, av.split(s, root, cot), tol)
	if failure == nil && err != nil {
		return fmt.Errorf("at t = %.6g the policy or the rule is too rough in the margin: %w", s.T, err)
	}
	return failure
}

func (av *averager) describe(m *margin, s model.State, u, root, cot float64) error {
	var mean float64
	for _, sign := range av.signs {
		omega := sign * root * u
		prob := av.problem.Policy.Prob(s, omega)
		if !(0 <= prob && prob <= 1) {
			return &model.ProbError{T: s.T, Margin: omega, Prob: prob}
		}
		mean += prob / float64(len(av.signs))
	}
	density := 2 * numeric.NormalPDF(u)
	m.queried, m.skipped = density*mean, density*(1-mean)

	a := u * cot
	m.right, m.wrong = side{u: u, a: a}, side{u: -u, a: -a}
	rare := numeric.NormalCDF(-math.Abs(a))
	m.right.share, m.wrong.share = 1-rare, rare
	if a < 0 {
		m.right.share, m.wrong.share = rare, 1-rare
	}
	if mean == 0 {
		return nil
	}
	pdf := numeric.NormalPDF(a)
	for _, side := range [...]*side{&m.right, &m.wrong} {
		gain := av.problem.Rule.Gain(root * side.u)
		if !numeric.Finite(gain) {
			return fail.Invalid("the rule's gain is %g at h = %g: it must be finite", gain, root*side.u)
		}
		side.pdf, side.step = pdf, av.problem.Eta*gain/root
	}
	return nil
}

// split returns the points that cut (0, farthest) into smooth pieces: the
// policy's and the rule's edges, and a few multiples of the three length scales.
func (av *averager) split(s model.State, root, cot float64) []float64 {
	breaks := append(av.breaks[:0], av.ruleEdges...)
	if edged, ok := av.problem.Policy.(model.Edged); ok {
		breaks = edged.Edges(breaks, s)
	} else {
		breaks = scanPolicy(breaks, av.problem.Policy, s)
	}
	for i, edge := range breaks {
		breaks[i] = math.Abs(edge) / root
	}
	breaks = append(breaks, 2, 4.5, 7.5)
	if tan := 1 / math.Abs(cot); tan < 0.7 {
		breaks = append(breaks, 2*tan, 4.5*tan, 7.5*tan, 12*tan)
	}
	if root > 2 {
		breaks = append(breaks, 2/root, 6/root, 16/root, 45/root)
	}
	breaks = slices.DeleteFunc(breaks, func(u float64) bool { return !(0 < u && u < farthest) })
	breaks = append(breaks, 0, farthest)
	slices.Sort(breaks)
	av.breaks = slices.Compact(breaks)
	return av.breaks
}

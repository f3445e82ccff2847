package theory

import (
	"cmp"
	"fmt"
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
}

// averager takes averages over the margin. It reuses memory, so it serves one goroutine.
type averager struct {
	*margin.Learner
	signs      []float64 // of the margins at which the policy is asked
	breaks     []float64
	bayes      *bayes // nil unless the regret is wanted
	quadrature numeric.Quadrature
}

// covered holds the features of a problem that the ODE implements.
const covered = model.Flips | model.Probit | model.VaryingRate | model.Decaying | model.StatefulRule

var errMemory = fail.NoAnswer("this policy has memory, so it has no ODE; simulate and stream can run it")

func newAverager(p model.Problem) (*averager, error) {
	if err := cmp.Or(p.Validate(), p.Only("the ODE", covered)); err != nil {
		return nil, err
	}
	if p.Adaptive != nil {
		return nil, errMemory
	}
	signs := []float64{1, -1}
	if margin.IsEven(p.Policy) {
		signs = signs[:1]
	}
	return &averager{Learner: margin.NewLearner(p), signs: signs}, nil
}

// average sets dst to the integrals over |u| of the terms that f gives.
func (av *averager) average(dst []float64, s model.State, tol float64, f func(m *node, terms []float64)) error {
	student := av.At(s)
	var failure error
	var m node
	err := av.quadrature.Integrate(dst, func(u float64, terms []float64) {
		if err := av.describe(&m, s, &student, u); err != nil && failure == nil {
			failure = err
		}
		f(&m, terms)
	}, av.split(s, &student), tol)
	if failure == nil && err != nil {
		return fmt.Errorf("at t = %.6g the policy or the rule is too rough in the margin: %w", s.T, err)
	}
	return failure
}

func (av *averager) describe(m *node, s model.State, student *margin.Student, u float64) error {
	var mean float64
	for _, sign := range av.signs {
		omega := sign * student.Root * u
		prob := av.Problem.Policy.Prob(s, omega)
		if !(0 <= prob && prob <= 1) {
			return &model.ProbError{T: s.T, Margin: omega, Prob: prob}
		}
		mean += prob / float64(len(av.signs))
	}
	density := 2 * numeric.NormalPDF(u)
	m.queried, m.skipped = density*mean, density*(1-mean)
	if mean == 0 {
		student.Skip(&m.Sample, u)
		return nil
	}
	if student.Query(&m.Sample, u); numeric.Finite(m.Right.Step + m.Wrong.Step) {
		return nil
	}
	h := student.Root * u
	if numeric.Finite(m.Right.Step) {
		h = -h
	}
	return fail.Invalid("the rule's gain is %g at h = %g: it must be finite", student.Rule.Gain(h), h)
}

// split returns the ends of the student's panels, cut again at the policy's edges.
func (av *averager) split(s model.State, student *margin.Student) []float64 {
	if edged, ok := av.Problem.Policy.(model.Edged); ok {
		av.breaks = edged.Edges(av.breaks[:0], s)
	} else {
		av.breaks = scanPolicy(av.breaks[:0], av.Problem.Policy, s, student.Root)
	}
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
	return av.breaks
}

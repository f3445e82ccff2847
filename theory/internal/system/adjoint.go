package system

import (
	"slices"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
	"github.com/margincheck/margincheck/theory/internal/mixture"
	"github.com/margincheck/margincheck/theory/internal/teacher"
)

// Adjoint is a system under one band of margins in place of a policy, with the derivatives that
// the search for a schedule needs. It takes fixed Gauss rules, with no estimate of their error.
type Adjoint interface {
	// Start and SetTolerances are those of a [System].
	Start() []float64
	SetTolerances(dst, y []float64, tol, fewQueries, fewMistakes float64)
	// BandDrift sets dy. The parameters of its pullback are the band's Lo, Hi and P.
	BandDrift(b model.Block, t float64, y, dy []float64) (ode.Pullback, error)
	// Reset says that no pullback so far will be called again.
	Reset()
	// Summary describes y along the axes of the isotropic student with the same error and spread of margins.
	Summary(y []float64) margin.Vector
	// PullSummary adds to dst the gradient in y of weight·Summary.
	PullSummary(y []float64, weight margin.Vector, dst []float64)
}

// NewAdjoint needs a valid problem with a linear student, and ignores its policy.
func NewAdjoint(p model.Problem) Adjoint {
	p.Policy = model.None{}
	if p.Mixture != nil {
		return mixtureAdjoint{mixture.New(p)}
	}
	return teacherAdjoint{teacher.New(p), margin.NewBandODE(p)}
}

type teacherAdjoint struct {
	*teacher.System
	*margin.BandODE
}

type mixtureAdjoint struct{ *mixture.Equations }

func (mixtureAdjoint) Reset() {}

func (e mixtureAdjoint) BandDrift(b model.Block, t float64, y, dy []float64) (ode.Pullback, error) {
	y = slices.Clone(y)
	return func(weight, dst []float64) error {
		n := len(y)
		by, err := e.PullBand(b, t, y, weight[:n], dst[:n])
		dst[n], dst[n+1], dst[n+2] = by.Lo, by.Hi, by.P
		return err
	}, e.Equations.BandDrift(b, t, y, dy)
}

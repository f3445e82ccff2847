// Package twolayer holds the claims about the myopic rule of a two-layer network.
package twolayer

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/twolayer"
	"github.com/margincheck/margincheck/internal/twolayer/network"
	"github.com/margincheck/margincheck/internal/twolayer/study"
	"github.com/margincheck/margincheck/verify"
)

const paper = "Cui, Mignacco and Mori (arXiv:2610.23477), the two-layer network"

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return slices.Concat(formulaClaims(), ruleClaims(), tableClaims())
}

// reading is what the formula is told of a network. A fault tells it something else.
type reading func(twolayer.Student) twolayer.Student

func faithfully(s twolayer.Student) twolayer.Student { return s }

// withTeacherTimes scales μ.
func withTeacherTimes(factor float64) reading {
	return func(s twolayer.Student) twolayer.Student {
		s.Mu = floats.ScaleTo(make([]float64, len(s.Mu)), factor, s.Mu)
		return s
	}
}

func withLinearUnits(s twolayer.Student) twolayer.Student {
	s.Activation = twolayer.Linear
	return s
}

// trial is a trained network's record on fresh inputs, beside the formula for it.
type trial struct {
	posterior *twolayer.Posterior
	outcomes  []network.Outcome
}

func newTrial(ctx context.Context, t study.Training, read reading, samples int, source *rng.Source) (trial, error) {
	net, student, err := t.Train(ctx, source)
	if err != nil {
		return trial{}, err
	}
	posterior, err := twolayer.NewPosterior(read(student))
	if err != nil {
		return trial{}, err
	}
	outcomes, err := net.Test(ctx, samples, source)
	return trial{posterior, outcomes}, err
}

// shrunk is the paper's network at another d, trained to the same time t = 4.
func shrunk(d int, readout ...float64) study.Training {
	return study.Training{D: d, Steps: 4 * d, Readout: readout, Eta: 1}
}

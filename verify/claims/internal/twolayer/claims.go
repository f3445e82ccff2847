// Package twolayer holds the claims about the myopic policy of a two-layer network.
package twolayer

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/twolayer"
	"github.com/margincheck/margincheck/internal/twolayer/network"
	"github.com/margincheck/margincheck/internal/twolayer/study"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

const paper = "Cui, Mignacco and Mori (arXiv:2610.23477), the two-layer network"

// Claims returns the claims of this area.
func Claims() []verify.Claim {
	return append(slices.Concat(formulaClaims(), ruleClaims()), tableClaim())
}

// reading is what the formula is told of a network. A fault tells it something else.
type reading func(model.Network) model.Network

func faithfully(s model.Network) model.Network { return s }

// withTeacherTimes scales the overlaps m.
func withTeacherTimes(factor float64) reading {
	return func(s model.Network) model.Network {
		s.Overlaps = floats.ScaleTo(make([]float64, len(s.Overlaps)), factor, s.Overlaps)
		return s
	}
}

func withLinearUnits(s model.Network) model.Network {
	s.Activation = model.Linear
	return s
}

// trial is a trained network's record on fresh inputs, beside the formula for it.
type trial struct {
	posterior *twolayer.Posterior
	outcomes  []network.Outcome
}

func newTrial(t *claim.T, training study.Training, read reading, samples int, source *rng.Source) trial {
	net := claim.Must(training.Train(t.Ctx, source))
	return trial{claim.Must(twolayer.NewPosterior(read(net.Overlaps()))), claim.Must(net.Test(t.Ctx, samples, source))}
}

// shrunk is the paper's network at another d, trained to the same time t = 4.
func shrunk(d int, readout ...float64) study.Training {
	training := study.Paper()
	training.D, training.Steps, training.Readout = d, 4*d, readout
	return training
}

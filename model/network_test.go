package model_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/model"
)

func networkProblem() model.Problem {
	return model.Problem{
		Rule: model.Logistic{}, Policy: model.Inner{K: 1}, Eta: 1,
		Network: &model.Network{Readout: []float64{1, -2}, Activation: model.GeLU},
	}
}

func TestANetworksStateIsThatOfItsWeightedSum(t *testing.T) {
	p := networkProblem()
	if got, want := p.Start().Norm2, 2.0/3+4*4.0/3; math.Abs(got-want) > 1e-15 || p.Validate() != nil {
		t.Errorf("from the default start q is %g, want %g; Validate gives %v", got, want, p.Validate())
	}
	p.Network.Overlaps, p.Network.Gram = []float64{0.5, -0.25}, [][]float64{{1, 0.25}, {0.25, 2}}
	if s := p.Start(); s.Overlap != 1 || s.Norm2 != 8 || s.Perp != math.Sqrt(7) {
		t.Errorf("got %+v, want m = 1 and q = 8", s)
	}
}

func TestBadNetworksAreRefusedWithTheCause(t *testing.T) {
	scaled := model.PolicyFunc(func(s model.State, margin float64) float64 { return math.Exp(-margin * margin / s.Norm2) })
	for cause, spoil := range map[string]func(*model.Problem){
		"units 0":           func(p *model.Problem) { p.Network.Readout = nil },
		"readout NaN":       func(p *model.Problem) { p.Network.Readout[1] = math.NaN() },
		"activation swish":  func(p *model.Problem) { p.Network.Activation = "swish" },
		"2 × 2 matrix":      func(p *model.Problem) { p.Network.Gram = [][]float64{{1, 0}, {0}} },
		"need 2 overlaps":   func(p *model.Problem) { p.Network.Overlaps = []float64{0} },
		"symmetric":         func(p *model.Problem) { p.Network.Gram = [][]float64{{1, 0.1}, {0, 1}} },
		"positive definite": func(p *model.Problem) { p.Network.Overlaps = []float64{0.6, 0.9} },
		"no independent":    func(p *model.Problem) { p.Network.Gram = [][]float64{{1, 1}, {1, 1}} },
		"m0 0.5":            func(p *model.Problem) { p.M0 = 0.5 },
		"it reads m, q":     func(p *model.Problem) { p.Policy = scaled },
		"rule kinouchi":     func(p *model.Problem) { p.Rule = model.KinouchiCaticha{} },
	} {
		p := networkProblem()
		spoil(&p)
		if err := p.Validate(); !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want a refusal with %q", err, cause)
		}
	}
}

package model_test

import (
	"errors"
	"math"
	"reflect"
	"testing"

	"github.com/margincheck/margincheck/model"
)

// A new field of Problem must become a Feature, or Only would let it be ignored.
func TestEveryFieldBeyondThePaperIsAFeature(t *testing.T) {
	const paperFields = 7
	changes := map[model.Feature]func(*model.Problem){
		model.Flips | model.Probit: func(p *model.Problem) { p.Noise = model.Noise{Flip: 0.1, Sigma: 1} },
		model.VaryingRate:          func(p *model.Problem) { p.Rate = model.Anneal{Tau: 1} },
		model.Decaying:             func(p *model.Problem) { p.Decay = 0.1 },
		model.Anisotropic:          func(p *model.Problem) { p.Spectrum = &model.Spectrum{} },
		model.Mixed:                func(p *model.Problem) { p.Mixture = &model.Mixture{} },
		model.TwoLayer:             func(p *model.Problem) { p.Network = &model.Network{} },
	}
	if got := reflect.TypeFor[model.Problem]().NumField(); got != paperFields+len(changes) {
		t.Errorf("Problem has %d fields, and this test knows %d", got, paperFields+len(changes))
	}
	for feature, change := range changes {
		var p model.Problem
		change(&p)
		if p.Only("it", feature) != nil || !errors.Is(p.Only("it", ^feature), model.ErrNoAnswer) {
			t.Errorf("a problem with %v has the features %v", feature, p.Features())
		}
	}
}

// The far tail without flips takes another branch.
func TestKinouchiCatichaDescendsItsLoss(t *testing.T) {
	s := model.State{Norm2: 2, Overlap: 1.4, Perp: 0.2}
	for _, noise := range []model.Noise{{}, {Flip: 0.1}, {Flip: 0.2, Sigma: 0.5}} {
		rule := model.KinouchiCaticha{Noise: noise}.At(s)
		for _, h := range []float64{-100, -6.07, -30 * 0.2 * math.Sqrt2 / 1.4, -6.05, -0.3, 0, 0.4} {
			const step = 1e-5
			slope := (rule.Loss(h+step) - rule.Loss(h-step)) / (2 * step)
			if got := rule.Gain(h); !(math.Abs(got+slope) < 1e-7*(1+got)) {
				t.Errorf("%v: g(%g) = %.10g, and the loss has the slope %.10g", noise, h, got, slope)
			}
		}
	}
}

func TestMyopicCostNoiseBuysWhatIsWorthItsPrice(t *testing.T) {
	for _, noise := range []model.Noise{{}, {Flip: 0.1}, {Sigma: 0.5}, {Flip: 0.2, Sigma: 1}} {
		for _, delta := range []float64{0.05, 0.2, 0.3, 0.6, 0.95} {
			for _, m := range []float64{-1.2, 0, 0.3, 1.2} {
				s := model.State{Norm2: 2, Overlap: m, Perp: math.Sqrt(2 - m*m)}
				for margin := 0.013; margin < 4; margin += 0.1 {
					// Given ω, the noisy field is normal with the mean mω/q and the variance 1 − m²/q + σ².
					against := math.Erfc(m*margin/2/math.Sqrt(2*(1-m*m/2+noise.Sigma*noise.Sigma))) / 2
					mistake := against*(1-noise.Flip) + (1-against)*noise.Flip
					if got := model.MyopicCost(delta, noise).Prob(s, margin); (got == 1) != (mistake > delta) {
						t.Fatalf("%v, Δ = %g, m = %g, ω = %g: p = %g for a mistake of chance %g",
							noise, delta, m, margin, got, mistake)
					}
				}
			}
		}
	}
}

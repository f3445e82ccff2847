package sim_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

func reluPair(policy model.Policy) model.Problem {
	return model.Problem{
		Rule: model.Logistic{}, Policy: policy, Eta: 1,
		Network: &model.Network{Readout: []float64{1, 1}, Activation: model.ReLU},
	}
}

// One ReLU unit predicts the sign of h, although its output is 0 half of the time. So its error is θ/π.
func TestAnOutputOfZeroPredictsMinusOne(t *testing.T) {
	p := reluPair(model.None{})
	p.Network = &model.Network{Readout: []float64{1}, Activation: model.ReLU, Overlaps: []float64{0.5}}
	for _, engine := range []sim.Engine{sim.Reduced, sim.Vector} {
		s, err := sim.Ensemble(t.Context(), p, sim.Options{D: 50, Runs: 400, Times: []float64{2}, Engine: engine})
		if err != nil {
			t.Fatal(err)
		}
		mean, se := s.Mean[0], s.SE[0]
		if math.Abs(mean.Error-1.0/3) > 5*se.Error || math.Abs(mean.Mistakes-2.0/3) > 5*se.Mistakes {
			t.Errorf("%s: got %+v ± %+v, want an error of 1/3", engine, mean, se)
		}
	}
}

func TestMeasuringANetworkChangesNoStep(t *testing.T) {
	var ends []model.Point
	for _, times := range [][]float64{{2}, {0.5, 1, 2}} {
		s, err := sim.Ensemble(t.Context(), reluPair(model.MyopicCost(0.3, model.Noise{})), sim.Options{D: 20, Runs: 3, Times: times})
		if err != nil {
			t.Fatal(err)
		}
		ends = append(ends, s.Mean[len(times)-1])
	}
	if ends[0] != ends[1] {
		t.Errorf("with one output time the runs end at %+v, and with three at %+v", ends[0], ends[1])
	}
}

func TestTheSimulatorOfANetworkNamesWhatItLacks(t *testing.T) {
	for cause, change := range map[string]func(*model.Problem, *sim.Options){
		"must be at least 4": func(_ *model.Problem, o *sim.Options) { o.D = 3 },
		"engine event":       func(_ *model.Problem, o *sim.Options) { o.Engine = sim.Event },
		"Gaussian inputs":    func(_ *model.Problem, o *sim.Options) { o.Inputs = sim.Sign },
		"weight decay":       func(p *model.Problem, _ *sim.Options) { p.Decay = 1 },
	} {
		p, o := reluPair(model.All{}), sim.Options{D: 10, Runs: 1, Times: []float64{1}}
		change(&p, &o)
		_, err := sim.NewPlan(p, o)
		refused := errors.Is(err, model.ErrInvalid) || errors.Is(err, model.ErrNoAnswer)
		if !refused || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want a refusal with %q", err, cause)
		}
	}
}

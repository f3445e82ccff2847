package margincheck_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/margincheck/margincheck/asymptotics"
	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/oracle/bellman"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify"
)

// disguised is Adatron to any method that forgets to ask for the rule at a state.
type disguised struct{}

func (disguised) Gain(h float64) float64    { return model.Adatron{}.Gain(h) }
func (disguised) Loss(h float64) float64    { return model.Adatron{}.Loss(h) }
func (disguised) GainDegree() float64       { return 1 }
func (disguised) Blind() bool               { return true }
func (disguised) At(model.State) model.Rule { return model.Logistic{} }

var features = map[model.Feature]func(*model.Problem){
	model.Flips:        func(p *model.Problem) { p.Noise.Flip = 0.1 },
	model.Probit:       func(p *model.Problem) { p.Noise.Sigma = 0.5 },
	model.VaryingRate:  func(p *model.Problem) { p.Rate = model.Anneal{Tau: 1, Power: 1} },
	model.Decaying:     func(p *model.Problem) { p.Decay = 0.2 },
	model.StatefulRule: func(p *model.Problem) { p.Rule = disguised{} },
	model.Anisotropic: func(p *model.Problem) {
		p.Spectrum = &model.Spectrum{Groups: []model.Group{{Variance: 4, Share: 0.25, Teacher: 1}, {Variance: 0.25, Share: 0.75, Teacher: 1}}}
	},
	model.TwoLayer: func(p *model.Problem) { p.Network = &model.Network{Readout: []float64{1}, Activation: model.GeLU} },
	model.Mixed: func(p *model.Problem) {
		p.Mixture = &model.Mixture{Variances: []float64{1, 0.5}, Weights: []float64{1}, Means: [][]float64{{1, 0.3}}}
	},
}

// method returns an answer as text, to six digits.
type method func(ctx context.Context, p model.Problem) (string, error)

func answer[T any](value T, err error) (string, error) { return fmt.Sprintf("%.6g", any(value)), err }

// entryPoints lists whatever takes a Problem.
func entryPoints() map[string]method {
	const horizon = 2
	times := []float64{horizon}
	methods := map[string]method{
		"theory.Limit": func(ctx context.Context, p model.Problem) (string, error) {
			limit, err := theory.Limit(ctx, p, times)
			return answer(limit.Points, err)
		},
		"theory.Curve": func(ctx context.Context, p model.Problem) (string, error) {
			return answer(theory.Curve(ctx, p, []float64{horizon}))
		},
		"theory.Drift": func(_ context.Context, p model.Problem) (string, error) {
			return answer(theory.Drift(p, model.State{T: 1, Norm2: 1, Overlap: 0.6, Perp: 0.8}))
		},
		"theory.Fluctuations": func(ctx context.Context, p model.Problem) (string, error) {
			return answer(theory.Fluctuations(ctx, p, times))
		},
		"theory.Bias": func(ctx context.Context, p model.Problem) (string, error) {
			return answer(theory.Bias(ctx, p, times))
		},
		"control.MyopicBudget": func(ctx context.Context, p model.Problem) (_ string, err error) {
			// Its answer is the policy, so that is replayed in the paper's setting.
			replay := paperProblem
			if p.Rule == replay.Rule {
				p.Rule = model.Perceptron{} // Decay leaves Adatron's price alone.
			}
			if replay.Policy, _, err = control.MyopicBudget(ctx, p, 0.3, horizon); err != nil {
				return "", err
			}
			replay.Rule = model.Logistic{}
			limit, err := theory.Limit(ctx, replay, times)
			return answer(limit.Points, err)
		},
		"k-over-t:best": func(ctx context.Context, p model.Problem) (string, error) {
			p, _, err := catalog.WithPolicy(ctx, p, "k-over-t:best", horizon)
			return answer(p.Policy, err)
		},
		"asymptotics.Of": func(_ context.Context, p model.Problem) (string, error) {
			p.Eta, p.Policy = 2, model.MyopicCost(p.Delta, p.Noise)
			return answer(asymptotics.Of(p, nil))
		},
		"bellman.New": func(ctx context.Context, p model.Problem) (string, error) { return answer(bellman.New(ctx, p, 2)) },
		"verify.Converge": func(ctx context.Context, p model.Problem) (string, error) {
			study, err := verify.Converge(ctx, p, verify.Design{Dims: []int{32, 64}, Sim: sim.Options{Runs: 20, Times: times}})
			return answer(study.Rows, err)
		},
	}
	for name, source := range map[string]func(model.Problem) stream.Source{
		"gaussian": func(p model.Problem) stream.Source { return stream.Gaussian{D: 16, Rows: 16 * horizon, Noise: p.Noise} },
		"data": func(model.Problem) stream.Source {
			return stream.Data{Features: 2, X: []float64{1, 0.3, -0.2, 1, 0.7, -1, -1, -0.4}, Positive: []bool{true, false, false, true}}
		},
	} {
		for _, policy := range []string{"all", "halving:3", "designed"} {
			if name == "data" && policy == "designed" { // Its rows are too few to fit.
				continue
			}
			methods["stream/"+name+"/"+policy] = func(ctx context.Context, p model.Problem) (string, error) { return streamed(ctx, source(p), p, policy) }
		}
	}
	methods["forecast.Curve"] = func(ctx context.Context, p model.Problem) (string, error) {
		source := stream.Gaussian{D: 16, Rows: 16 * horizon, Noise: p.Noise}
		l, err := lineup.New(ctx, lineup.Request{Source: source, Policies: []string{"inner:1"}, Deltas: []float64{p.Delta}, Problem: p})
		if err != nil {
			return "", err
		}
		m, _ := forecast.New(source, 0) // A Gaussian stream needs no fit.
		return answer(m.Curve(ctx, l.Contests[0].Families[0].Method, p.Delta))
	}
	for _, family := range (control.Task{Objective: control.Cost}).Families() {
		methods["control.Optimize/"+string(family)] = func(ctx context.Context, p model.Problem) (string, error) {
			p.Delta = 0.4 // At a low price every label is bought, whatever the setting.
			results, err := control.Optimize(ctx, control.Task{Problem: p, Objective: control.Cost, Horizon: horizon, Blocks: 2}, family)
			if err != nil {
				return "", err
			}
			return answer(results[0].Final, results[0].Err)
		}
	}
	for _, engine := range []sim.Engine{sim.Vector, sim.Reduced, sim.Event} {
		for _, kernel := range sim.Kernels() {
			for _, runs := range []int{1, 200} { // Many runs may take another path.
				methods[fmt.Sprintf("sim.Ensemble/%s/%s/%d", engine, kernel, runs)] = func(ctx context.Context, p model.Problem) (string, error) {
					summary, err := sim.Ensemble(ctx, p, sim.Options{D: 64, Runs: runs, Times: times, Engine: engine, Kernel: kernel})
					return answer(summary.Mean, err)
				}
			}
		}
	}
	return methods
}

// streamed returns a policy's results or, if it is designed, its schedule.
func streamed(ctx context.Context, source stream.Source, p model.Problem, policy string) (string, error) {
	l, err := lineup.New(ctx, lineup.Request{Source: source, Policies: []string{policy}, Deltas: []float64{0.4}, Problem: p})
	if err != nil {
		return "", err
	}
	if l.Undesigned != nil {
		m, _ := forecast.New(source, 0) // A Gaussian stream needs no fit.
		return answer(m.Design(ctx, l.Learner, 0.4))
	}
	results, err := stream.Compare(ctx, source, l.Contests, stream.Options{Learner: l.Learner, Shuffles: 5})
	if err != nil {
		return "", err
	}
	return answer([]float64{results[0][0].Cost.Mean, results[0][0].Norm2}, nil)
}

var paperProblem = model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Delta: 0.2, Q0: 1}

func TestEveryFeatureChangesTheAnswerOrIsRefused(t *testing.T) {
	for name, solve := range entryPoints() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plain, err := solve(t.Context(), paperProblem)
			if err != nil {
				t.Fatal(err)
			}
			for feature, add := range features {
				p := paperProblem
				add(&p)
				switch got, err := solve(t.Context(), p); {
				case errors.Is(err, model.ErrNoAnswer) || errors.Is(err, model.ErrInvalid):
				case err != nil:
					t.Errorf("%v: %v", feature, err)
				case got == plain:
					t.Errorf("it ignores %v", feature)
				}
			}
		})
	}
}

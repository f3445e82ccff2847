package sim_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/internal/rounding"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/model/modeltest"
	"github.com/margincheck/margincheck/sim"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func adatronWith(policy model.Policy) model.Problem {
	return model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: 1, Delta: 0.1, Q0: 1}
}

func runsOf(t rapid.TB, p model.Problem, o sim.Options) (runs [][]model.Point) {
	t.Helper()
	err := sim.Each(context.Background(), p, o, func(_ int, run []model.Point) error {
		runs = append(runs, run)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

// forEnsembles checks a property of a drawn problem and a small ensemble.
func forEnsembles(t *testing.T, property func(t *rapid.T, p model.Problem, o sim.Options)) {
	rapid.Check(t, func(t *rapid.T) {
		property(t, modeltest.Problem(0).Draw(t, "problem"), sim.Options{
			D: rapid.IntRange(2, 70).Draw(t, "d"), Runs: 3, Seed: rapid.Uint64().Draw(t, "seed"),
			Times:  []float64{proptest.LogUniform(0.1, 5).Draw(t, "horizon")},
			Engine: rapid.SampledFrom([]sim.Engine{sim.Vector, sim.Reduced}).Draw(t, "engine"),
		})
	})
}

func TestCountsAreWholeAndFitInTheTime(t *testing.T) {
	forEnsembles(t, func(t *rapid.T, p model.Problem, o sim.Options) {
		d := float64(o.D)
		for _, run := range runsOf(t, p, o) {
			end := run[0]
			queries, mistakes := math.Round(end.Queries*d), math.Round(end.Mistakes*d)
			if end.Queries != queries/d || end.Mistakes != mistakes/d || queries+mistakes > math.Round(o.Times[0]*d) {
				t.Fatalf("%+v", end)
			}
		}
	})
}

func TestAllCostsDeltaTAndNoneLeavesTheStudentAlone(t *testing.T) {
	forEnsembles(t, func(t *rapid.T, p model.Problem, o sim.Options) {
		p.Policy = model.All{}
		if end := runsOf(t, p, o)[0][0]; end.Cost != p.Delta*rounding.Time(o.Times[0], o.D) {
			t.Fatalf("all: %+v", end)
		}
		p.Policy = model.None{}
		const singlePrecision = 1e-6 // Some kernels keep the vectors so.
		end := runsOf(t, p, o)[0][0]
		if math.Abs(end.Overlap-p.M0) > singlePrecision*math.Sqrt(p.Q0) ||
			math.Abs(end.Norm2/p.Q0-1) > singlePrecision || end.Queries != 0 {
			t.Fatalf("none: %+v", end)
		}
	})
}

func TestRunDependsOnlyOnSeedAndIndex(t *testing.T) {
	forEnsembles(t, func(t *rapid.T, p model.Problem, o sim.Options) {
		want := runsOf(t, p, o)[2][0]
		o.Runs, o.Workers, o.Times = 5, 3, []float64{0, o.Times[0] / 3, o.Times[0]}
		if got := runsOf(t, p, o)[2][2]; got != want {
			t.Fatalf("with more runs, workers and times: %+v, want %+v", got, want)
		}
	})
}

func TestSummaryIgnoresWorkers(t *testing.T) {
	var summaries []sim.Summary
	for _, workers := range []int{1, 7} {
		var reached float64
		s, err := sim.Ensemble(t.Context(), adatronWith(model.Exp{G: 1}), sim.Options{
			D: 500, Runs: 400, Times: []float64{1, 4}, Workers: workers, Progress: func(f float64) { reached = f },
		})
		if err != nil || reached != 1 {
			t.Fatalf("progress ended at %g, error %v", reached, err)
		}
		summaries = append(summaries, s)
	}
	if diff := cmp.Diff(summaries[0], summaries[1]); diff != "" {
		t.Error(diff)
	}
}

func TestBuiltInPolicyMatchesItsCopyAsAFunction(t *testing.T) {
	forEnsembles(t, func(t *rapid.T, p model.Problem, o sim.Options) {
		o.Kernel = "portable"
		want := runsOf(t, p, o)
		p.Policy = model.PolicyFunc(p.Policy.Prob)
		near := cmp.Comparer(func(a, b float64) bool { return math.Abs(a-b) <= 1e-9*(1+math.Abs(a)) })
		if diff := cmp.Diff(want, runsOf(t, p, o), near); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestStepsAllocateNothing(t *testing.T) {
	for _, engine := range []sim.Engine{sim.Vector, sim.Reduced} {
		for _, policy := range []model.Policy{model.Inner{K: 1}, model.CesaBianchi{B: 1}} {
			allocations := func(horizon float64) float64 {
				o := sim.Options{D: 20, Runs: 1, Times: []float64{horizon}, Engine: engine}
				return testing.AllocsPerRun(5, func() { runsOf(t, adatronWith(policy), o) })
			}
			// The scheduler's own allocations vary by a few; 10,000 steps would add far more.
			if short, long := allocations(1), allocations(500); long > short+5 {
				t.Errorf("%s, %v: %g allocations for a short run and %g for a long one", engine, policy, short, long)
			}
		}
	}
}

// firstMistakes queries until it has seen this many mistakes.
type firstMistakes int

func (f firstMistakes) Start(int, *rand.Rand) model.Selector { return &f }
func (f *firstMistakes) Prob(model.State, float64) float64   { return float64(min(*f, 1)) }
func (f *firstMistakes) Observe(_, wrong bool) {
	if wrong {
		*f--
	}
}

func TestPolicyWithMemoryStartsAfreshInEachRun(t *testing.T) {
	p := adatronWith(nil)
	p.Adaptive = firstMistakes(3)
	for _, run := range runsOf(t, p, sim.Options{D: 100, Runs: 20, Times: []float64{1, 2}}) {
		if run[0].Queries < 0.03 || run[1].Queries != run[0].Queries {
			t.Fatalf("%+v", run)
		}
	}
}

func TestEnsembleSaysWhyItStopped(t *testing.T) {
	unstable := adatronWith(model.All{})
	unstable.Eta = 4
	wild := adatronWith(model.PolicyFunc(func(model.State, float64) float64 { return math.NaN() }))
	for _, engine := range []sim.Engine{sim.Vector, sim.Reduced} {
		o := sim.Options{D: 10, Runs: 2, Times: []float64{1e4}, Engine: engine}
		if _, err := sim.Ensemble(t.Context(), unstable, o); !errors.Is(err, model.ErrDiverged) {
			t.Errorf("%s at η = 4: %v", engine, err)
		}
		if _, err := sim.Ensemble(t.Context(), wild, o); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%s with a NaN policy: %v", engine, err)
		}

		ctx, cancel := context.WithCancel(t.Context())
		o.Times, o.Progress = []float64{1e8}, func(float64) { cancel() }
		if _, err := sim.Ensemble(ctx, adatronWith(model.All{}), o); !errors.Is(err, context.Canceled) {
			t.Errorf("%s after a cancellation: %v", engine, err)
		}
	}
}

package lineup_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

var (
	reflection = stream.Learner{Rule: model.Adatron{}, Eta: 2, Q0: 1}
	perceptron = stream.Learner{Rule: model.Perceptron{}, Eta: 1}
)

func named(t *testing.T, source stream.Source, l stream.Learner, delta float64, policies ...string) lineup.Lineup {
	t.Helper()
	made, err := lineup.New(t.Context(), lineup.Request{
		Source: source, Policies: policies, Deltas: []float64{delta},
		Problem: model.Problem{Rule: l.Rule, Eta: l.Eta, Q0: l.Q0},
	})
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func tune(t *testing.T, source stream.Source, l stream.Learner, policies ...string) []stream.Result {
	t.Helper()
	o := stream.Options{Learner: l, Shuffles: 10, TuningShuffles: 5}
	results, err := stream.Compare(t.Context(), source, named(t, source, l, 0.2, policies...).Contests, o)
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

func TestEveryBuiltInPolicyCanBeTunedAtAnyScale(t *testing.T) {
	names := append(catalog.Baselines(), "band", "bbq", "bbq-dogma", "dgs")
	for _, q0 := range []float64{1e-30, 1, 1e30} {
		results := tune(t, stream.Gaussian{D: 2, Rows: 6}, stream.Learner{Rule: model.Adatron{}, Eta: 1, Q0: q0},
			names...)
		if last := results[len(results)-1]; len(results) != len(names)+1 || last.Method.Policy != (model.All{}) {
			t.Fatalf("got %d results, ending in %s; want all to be added", len(results), last.Method.Name)
		}
		for _, r := range results[:len(names)] {
			if !r.Tuned || r.AtEdge || r.LeftOut != nil {
				t.Errorf("at q0 = %g: %+v", q0, r.Choice)
			}
		}
	}
}

// From w = 0 the perceptron's margins are proportional to η and to the square of the rows' unit.
func TestTunedCostsIgnoreTheScaleOfTheMargin(t *testing.T) {
	costs := func(eta, unit float64) (costs []float64) {
		random, data := rng.New(1), stream.Data{Features: 5, X: make([]float64, 5*300)}
		random.FillNormal(data.X)
		for row := range slices.Chunk(data.X, 5) {
			data.Positive = append(data.Positive, floats.Sum(row) > 0)
			floats.Scale(unit, row)
		}
		learner := stream.Learner{Rule: model.Perceptron{}, Eta: eta}
		for _, r := range tune(t, data, learner, "inner", "k-over-t", "exp", "cesa-bianchi") {
			costs = append(costs, r.Cost.Mean)
		}
		return costs
	}
	want := costs(1, 1)
	for _, c := range [][2]float64{{1e-5, 1}, {1e4, 1}, {1, 1e-4}, {1, 1e3}} {
		if got := costs(c[0], c[1]); !floats.EqualApprox(got, want, 0.005) {
			t.Errorf("with η = %g and rows of size %g the costs are %.4f, want %.4f", c[0], c[1], got, want)
		}
	}
}

// findings are tuned costs per 1,000 rows, from an independent implementation
// with its own grids and shuffles, each a mean of 20. Its adaptive-b on the
// X-rays is left out because we do not reproduce it; see docs/findings.md.
var findings = []struct {
	file    string
	options dataset.Options
	learner stream.Learner
	delta   float64
	costs   map[string]float64
	heavy   bool
}{
	{"wdbc.data", wdbc, reflection, 0.2, map[string]float64{
		"random": 127, "k-over-t": 61, "inner": 66, "halving": 59, "cesa-bianchi": 99, "adaptive-b": 108, "exp": 84,
		"variable-uncertainty": 94, "random-uncertainty": 114, "split": 92, "k-over-t:myopic": 88, "bbq": 70,
		"bbq-dogma": 50,
	}, false},
	{"wdbc.data", wdbc, perceptron, 0.2, map[string]float64{"exp": 50}, false},
	{"heart_scale", dataset.Options{}, reflection, 0.2, map[string]float64{
		"k-over-t": 171, "halving": 167, "variable-uncertainty": 164, "k-over-t:myopic": 170,
	}, false},
	{"breastmnist.npz", dataset.Options{}, reflection, 0.4, map[string]float64{"k-over-t": 372, "halving": 384}, false},
	{"pneumoniamnist_balanced.npz", dataset.Options{}, reflection, 0.2, map[string]float64{
		"random": 173, "k-over-t": 93, "halving": 89,
	}, false},
	{"pneumoniamnist_balanced.npz", dataset.Options{}, reflection, 0.2, map[string]float64{
		"inner": 90, "cesa-bianchi": 134, "exp": 118,
		"variable-uncertainty": 114, "random-uncertainty": 166, "split": 120, "k-over-t:myopic": 190,
	}, true},
	{"pneumoniamnist_balanced.npz", dataset.Options{}, reflection, 0.05, map[string]float64{
		"k-over-t": 41, "inner": 38, "halving": 40, "variable-uncertainty": 39, "random-uncertainty": 88, "split": 41,
	}, true},
	{"pneumoniamnist_balanced.npz", dataset.Options{}, perceptron, 0.2, map[string]float64{"exp": 97}, true},
	{"t10k-images-idx3-ubyte.gz", fashion, reflection, 0.2, map[string]float64{
		"random": 153, "k-over-t": 81, "inner": 76, "halving": 74, "exp": 95, "split": 115,
	}, true},
}

const dataDir = "../../../../shared/data/"

var (
	wdbc    = dataset.Options{Label: "2", Ignore: []string{"1"}}
	fashion = dataset.Options{LabelFile: dataDir + "t10k-labels-idx1-ubyte.gz", Classes: []string{"7", "9"}}
)

func TestTunedCostsOnRealData(t *testing.T) {
	if _, err := os.Stat(dataDir); err != nil {
		t.Skip("the real data sets are not in ../shared/data")
	}
	for _, f := range findings {
		t.Run(fmt.Sprint(strings.Split(f.file, ".")[0], "/", f.learner.Rule), func(t *testing.T) {
			if f.heavy && !evidence.FullTier() {
				t.Skip("in the full tier: set MARGINCHECK_FULL=1")
			}
			data := load(t, f.file, f.options)
			var names []string
			for name := range f.costs {
				names = append(names, name)
			}
			contests := named(t, data, f.learner, f.delta, names...).Contests
			results, err := stream.Compare(t.Context(), data, contests,
				stream.Options{Learner: f.learner, Shuffles: 20, TuningShuffles: 10, Seed: 1})
			if err != nil {
				t.Fatal(err)
			}
			for k, name := range names {
				// Both means have about the same standard error, and the other is rounded.
				got, se := 1000*results[0][k].Cost.Mean, 1000*math.Sqrt2*results[0][k].Cost.SE
				t.Logf("%s: %.1f against %g, with a joint error of %.1f", results[0][k].Method.Name, got,
					f.costs[name], se)
				if !(math.Abs(got-f.costs[name]) <= 4*se+0.5) {
					t.Errorf("%s is more than 4 errors off", name)
				}
			}
		})
	}
}

func load(t *testing.T, name string, options dataset.Options) stream.Data {
	file, err := dataset.Load(dataDir+name, options)
	if err != nil {
		t.Fatal(err)
	}
	data, err := (&lineup.Preparation{Steps: "standardise,unit"}).Data(file) // as in the other implementation
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAnOwnLearnerIsTheSameAsASharedOne(t *testing.T) {
	source := stream.Gaussian{D: 8, Rows: 40}
	run := func(shared stream.Learner, policy string) stream.Result {
		l, err := lineup.New(t.Context(), lineup.Request{
			Source: source, Policies: []string{policy}, Deltas: []float64{0.2},
			Problem: model.Problem{Rule: shared.Rule, Eta: shared.Eta, Q0: 1}, CustomaryStart: true,
		})
		if err != nil {
			t.Fatal(err)
		}
		results, err := stream.Compare(t.Context(), source, l.Contests,
			stream.Options{Learner: l.Learner, Shuffles: 4, TuningShuffles: 2})
		if err != nil {
			t.Fatal(err)
		}
		return results[0][0]
	}
	for own, learners := range map[string][2]stream.Learner{"perceptron:1": {perceptron, reflection},
		"adatron:2": {reflection, perceptron}} {
		want, got := run(learners[0], "inner"), run(learners[1], "inner@"+own)
		if !slices.Equal(got.Costs, want.Costs) || *got.Method.Learner != learners[0] {
			t.Errorf("inner@%s costs %v with %v, want %v", own, got.Costs, got.Method.Learner, want.Costs)
		}
		if end := got.CurveSE[len(got.CurveSE)-1]; math.Abs(end.Cost/got.Cost.SE-1) > 1e-9 {
			t.Errorf("the band ends at %v, and the cost has the error %v", end.Cost, got.Cost.SE)
		}
	}
}

func TestEachClassIsHeldOutInProportion(t *testing.T) {
	for _, c := range []struct{ rare, held int }{{2, 1}, {4, 1}, {10, 2}, {50, 10}} {
		file := &dataset.Data{Rows: 100, Features: 1, X: make([]float64, 100), ClassNames: []string{"a", "b"}}
		for i := range file.Rows {
			file.Class = append(file.Class, 0)
			if i < c.rare {
				file.Class[i] = 1
			}
		}
		for seed := range uint64(20) {
			split, err := (&lineup.Preparation{Steps: "none"}).Split(file, 0.2, seed)
			held := len(slices.DeleteFunc(split.Test.Positive, func(positive bool) bool { return !positive }))
			if err != nil || held != c.held {
				t.Fatalf("of a class of %d rows, %d are held out (%v), want %d", c.rare, held, err, c.held)
			}
		}
	}
}

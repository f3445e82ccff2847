package lineup_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify/claimtest"
)

var (
	reflection = stream.Learner{Rule: model.Adatron{}, Eta: 2, Q0: 1}
	perceptron = stream.Learner{Rule: model.Perceptron{}, Eta: 1}
)

func named(t *testing.T, source stream.Source, l stream.Learner, delta float64, policies ...string) lineup.Lineup {
	t.Helper()
	made, err := lineup.New(t.Context(), lineup.Request{
		Source: source, Policies: policies, Deltas: []float64{delta}, Problem: model.Problem{Rule: l.Rule, Eta: l.Eta, Q0: l.Q0},
	})
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func TestEveryGridHoldsDistinctValidPolicies(t *testing.T) {
	names := append(lineup.FirstOrder(), "band", "bbq", "bbq-dogma", "dgs", "expr:abs(margin) < k/t; k = geomspace(0.1, 10, 11)")
	for _, q0 := range []float64{1e-30, 1, 1e30} {
		learner := stream.Learner{Rule: model.Adatron{}, Eta: 1, Q0: q0}
		contests := named(t, stream.Gaussian{D: 2, Rows: 6}, learner, 0.1, names...).Contests
		families := contests[0].Families
		if last := families[len(families)-1]; len(families) != len(names)+1 || last.Grid[0].Policy != (model.All{}) {
			t.Fatalf("got %d families, ending in %v; want all to be added", len(families), last.Grid)
		}
		for k, name := range names {
			distinct := map[string]bool{}
			for _, m := range families[k].Grid {
				distinct[m.Name] = true
			}
			if n, edges := len(families[k].Grid), families[k].Edges; n < 11 || len(distinct) != n || !slices.Contains(edges, 0) || !slices.Contains(edges, n-1) {
				t.Errorf("%s at q0 = %g: %d values, %d distinct, with edges %v", name, q0, n, len(distinct), edges)
			}
		}
		o := stream.Options{Learner: learner, Shuffles: 1, TuningShuffles: 1}
		if _, err := stream.Compare(t.Context(), stream.Gaussian{D: 2, Rows: 6}, contests, o); err != nil {
			t.Errorf("q0 = %g: %v", q0, err)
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
		"variable-uncertainty": 94, "random-uncertainty": 114, "split": 92, "k-over-t:myopic": 88, "bbq": 70, "bbq-dogma": 50,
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
			if f.heavy && !claimtest.Full() {
				t.Skip("in the full tier: set MARGINCHECK_FULL=1")
			}
			data := load(t, f.file, f.options)
			var names []string
			for name := range f.costs {
				names = append(names, name)
			}
			contests := named(t, data, f.learner, f.delta, names...).Contests
			results, err := stream.Compare(t.Context(), data, contests, stream.Options{Learner: f.learner, Shuffles: 20, TuningShuffles: 10, Seed: 1})
			if err != nil {
				t.Fatal(err)
			}
			for k, name := range names {
				// Both means have about the same standard error, and the other is rounded.
				got, se := 1000*results[0][k].Cost.Mean, 1000*math.Sqrt2*results[0][k].Cost.SE
				t.Logf("%s: %.1f against %g, with a joint error of %.1f", results[0][k].Method.Name, got, f.costs[name], se)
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
	data, err := lineup.Data(file, "standardise,unit") // as in the other implementation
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
		results, err := stream.Compare(t.Context(), source, l.Contests, stream.Options{Learner: l.Learner, Shuffles: 4, TuningShuffles: 2})
		if err != nil {
			t.Fatal(err)
		}
		return results[0][0]
	}
	for own, learners := range map[string][2]stream.Learner{"perceptron:1": {perceptron, reflection}, "adatron:2": {reflection, perceptron}} {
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
			split, err := lineup.Split(file, "none", 0.2, seed)
			held := len(slices.DeleteFunc(split.Test.Positive, func(positive bool) bool { return !positive }))
			if err != nil || held != c.held {
				t.Fatalf("of a class of %d rows, %d are held out (%v), want %d", c.rare, held, err, c.held)
			}
		}
	}
}

package stream_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/sim/stream"
)

func family(methods ...stream.Method) stream.Family {
	f := stream.Family{Method: methods[0]}
	if len(methods) > 1 {
		f.Parameters = []stream.Parameter{{Values: floats.Span(make([]float64, len(methods)), 0, float64(len(methods)-1))}}
		f.At = func(x []float64) (stream.Method, error) { return methods[int(math.Round(x[0]))], nil }
	}
	return f
}

func inner(k float64) stream.Method {
	return stream.Method{Name: fmt.Sprint("inner:", k), Policy: model.Inner{K: k}}
}

func compare(
	t rapid.TB, source stream.Source, delta float64, o stream.Options, families ...stream.Family,
) []stream.Result {
	t.Helper()
	results, err := stream.Compare(context.Background(), source, []stream.Contest{{Delta: delta, Families: families}},
		o)
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

var sameOutcome = cmp.Options{cmpopts.IgnoreFields(stream.Result{}, "Choice", "Excess", "Rank"), cmpopts.EquateNaNs()}

func TestResultIgnoresRivalsWorkersAndClassNames(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, method := drawData(t), drawMethod(t)
		o := stream.Options{Learner: drawLearner(t), Shuffles: 3, TuningShuffles: 2,
			Seed: rapid.Uint64().Draw(t, "seed"), Workers: 1}
		want := compare(t, data, 0.2, o, family(method))[0]
		for i := range data.Positive {
			data.Positive[i] = !data.Positive[i]
		}
		o.Workers = 3
		got := compare(t, data, 0.2, o, family(drawMethod(t), inner(1)), family(method), family(all))
		if diff := cmp.Diff(want, got[1], sameOutcome); diff != "" {
			t.Fatal(diff)
		}
		if got[2].Cost != (stream.Estimate{Mean: 0.2, Low: 0.2, High: 0.2}) {
			t.Fatalf("all costs %+v, want exactly Δ", got[2].Cost)
		}
		if end := want.Curve[len(want.Curve)-1]; math.Abs(end.Cost-want.Cost.Mean) > 1e-14 ||
			end.T != float64(len(data.Positive))/float64(data.Features) {
			t.Fatalf("the curve ends at %+v, and the cost is %g", end, want.Cost.Mean)
		}
	})
}

func TestTuningFollowsEachPriceAndFlagsEdges(t *testing.T) {
	grid := family(inner(0), inner(0.7), inner(200))
	var contests []stream.Contest
	for _, delta := range []float64{0, 0.3, 100} {
		contests = append(contests, stream.Contest{Delta: delta, Families: []stream.Family{grid}})
	}
	source, o := stream.Gaussian{D: 10, Rows: 500}, stream.Options{Learner: adatron, Shuffles: 4, TuningShuffles: 10}
	results, err := stream.Compare(t.Context(), source, contests, o)
	if err != nil {
		t.Fatal(err)
	}
	for i, k := range []float64{200, 0.7, 0} {
		got := results[i][0]
		if got.Method != inner(k) || !got.Tuned || got.AtEdge != (k != 0.7) {
			t.Errorf("Δ = %g: chose %s, at the edge: %v; want %s", contests[i].Delta, got.Method.Name, got.AtEdge,
				inner(k).Name)
		}
		if diff := cmp.Diff(compare(t, source, contests[i].Delta, o, family(inner(k)))[0], got,
			sameOutcome); diff != "" {
			t.Errorf("the tuned policy differs from the same one given: %s", diff)
		}
	}
}

// ranged is the family of inner thresholds from lo to hi. Those for which fails holds have no probability.
func ranged(lo, hi float64, fails func(k float64) bool) stream.Family {
	return stream.Family{
		Method: inner(hi), Parameters: []stream.Parameter{{Values: []float64{lo, hi}, Range: true}},
		At: func(x []float64) (stream.Method, error) {
			if fails(x[0]) {
				return stream.Method{Policy: blindFunc{func(model.State, float64) float64 { return math.NaN() }}}, nil
			}
			return inner(x[0]), nil
		},
	}
}

func TestAWiderRangeIsTunedToTheSameValue(t *testing.T) {
	never := func(float64) bool { return false }
	o := stream.Options{Learner: adatron, Shuffles: 2, TuningShuffles: 10}
	results := compare(t, stream.Gaussian{D: 10, Rows: 300}, 0.3, o,
		ranged(0.01, 10, never), ranged(0, 1e4, never), ranged(1e-20, 1e20, never), ranged(0.001, 0.02, never))
	for _, r := range results[1:3] {
		if r.Method != results[0].Method || r.AtEdge {
			t.Errorf("a wide range gives %+v, and a narrow one %s", r.Choice, results[0].Method.Name)
		}
	}
	if short := results[3]; !short.AtEdge || !(short.Excess.Mean > 0) {
		t.Errorf("a range that misses the best value gives %+v, with an excess of %g", short.Choice, short.Excess.Mean)
	}
}

func TestAValueThatFailsIsLeftOut(t *testing.T) {
	source, o := stream.Gaussian{D: 10, Rows: 300}, stream.Options{Learner: adatron, Shuffles: 2, TuningShuffles: 3}
	results := compare(t, source, 0.3, o,
		ranged(0, 10, func(float64) bool { return false }), ranged(0, 10, func(k float64) bool { return k == 0 }))
	if got := results[1]; got.Method != results[0].Method || len(got.LeftOut) != 1 {
		t.Errorf("got %+v, want %s with one value left out", got.Choice, results[0].Method.Name)
	}
	hopeless := stream.Contest{Families: []stream.Family{ranged(0, 10, func(float64) bool { return true })}}
	if _, err := stream.Compare(t.Context(), source, []stream.Contest{hopeless}, o); !errors.Is(err, model.ErrInvalid) {
		t.Errorf("a family of which no member runs gives %v", err)
	}
}

func TestResultsThatWouldFillTheMemoryAreRefused(t *testing.T) {
	contests := slices.Repeat([]stream.Contest{{Families: []stream.Family{{Method: all}}}}, 1000)
	err := stream.Validate(stream.Gaussian{D: 2, Rows: 4}, contests, stream.Options{Learner: adatron, Shuffles: 1e5})
	if err == nil || !strings.Contains(err.Error(), "GB") {
		t.Errorf("got %v", err)
	}
}

// lottery queries each row with probability ½, by a random stream that its number shifts.
type lottery int

func (lottery) Blind() bool { return true }

func (l lottery) Start(_ int, r *rand.Rand) model.Selector {
	return ticket{rand.New(rand.NewPCG(r.Uint64(), uint64(l)))}
}

type ticket struct{ *rand.Rand }

func (t ticket) Prob(model.State, float64) float64 { return float64(t.IntN(2)) }
func (ticket) Observe(bool, bool)                  {}

// The best of 30 equal rules on the reported shuffle would be about 2 standard deviations low.
func TestTuningDoesNotFlatter(t *testing.T) {
	var grid []stream.Method
	for i := range 30 {
		grid = append(grid, stream.Method{Adaptive: lottery(i)})
	}
	var rates stats.Moments
	for seed := range uint64(200) {
		o := stream.Options{Learner: adatron, Shuffles: 1, TuningShuffles: 1, Seed: seed}
		rates.Add(compare(t, noisy(1, 40, 2), 1000, o, family(grid...))[0].Queries.Mean)
	}
	if math.Abs(rates.Mean()-0.5) > 5*rates.SE() {
		t.Errorf("the tuned query rate is %g ± %g, want ½", rates.Mean(), rates.SE())
	}
}

func TestExcessIsPaired(t *testing.T) {
	const student = 2.262157 // the 97.5% point with 9 degrees of freedom
	o := stream.Options{Learner: adatron, Shuffles: 10}
	results := compare(t, noisy(1, 200, 20), 10, o, family(inner(0.21)), family(inner(0.2)))
	var differences stats.Moments
	for i, cost := range results[0].Costs {
		differences.Add(cost - results[1].Costs[i])
	}
	mean, se := differences.Mean(), differences.SE()
	want := []stream.Estimate{{Mean: mean, SE: se, Low: mean - student*se, High: mean + student*se}, {}}
	if diff := cmp.Diff(want, []stream.Estimate{results[0].Excess, results[1].Excess},
		cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
	if unpaired := math.Hypot(results[0].Cost.SE, results[1].Cost.SE); !(0 < se && se < unpaired) {
		t.Errorf("the paired error is %g, and the unpaired %g: the shuffles are not shared", se, unpaired)
	}
}

func TestOracleOnAGaussianStreamMatchesTheEngine(t *testing.T) {
	const d, runs = 5, 4000
	p := model.Problem{Rule: model.Adatron{}, Policy: model.MyopicCost(0.2, model.Noise{}), Eta: 1, Q0: 2, M0: 0.7}
	engine, err := sim.Ensemble(t.Context(), p, sim.Options{D: d, Runs: runs, Times: []float64{4}})
	if err != nil {
		t.Fatal(err)
	}
	o := stream.Options{Learner: stream.Learner{Rule: p.Rule, Eta: p.Eta, Q0: p.Q0, M0: p.M0}, Shuffles: runs}
	got := compare(t, stream.Gaussian{D: d, Rows: 4 * d}, 0, o, family(stream.Method{Policy: p.Policy}))[0].Queries
	if want := engine.Mean[0].Queries / 4; !(math.Abs(got.Mean-want) < 5*math.Hypot(got.SE, engine.SE[0].Queries/4)) {
		t.Errorf("the query rate is %+v, want %g", got, want)
	}
}

func TestLongWorkIsRefusedOrCanBeCancelled(t *testing.T) {
	source, contests := stream.Gaussian{D: 1000, Rows: 1e10}, []stream.Contest{{Families: []stream.Family{family(all)}}}
	o := stream.Options{Learner: adatron, Shuffles: 1}
	if _, err := stream.Compare(t.Context(), source, contests, o); !errors.Is(err, model.ErrInvalid) {
		t.Errorf("got %v, want a refusal", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	contests[0].Families[0] = family(stream.Method{Policy: model.PolicyFunc(func(model.State,
		float64) float64 {
		cancel()
		return 0
	})})
	o.Force = true
	if _, err := stream.Compare(ctx, source, contests, o); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
}

func BenchmarkEpoch(b *testing.B) {
	const rows = 500
	data := noisy(1, rows, 784)
	for _, method := range []stream.Method{inner(0.5), stream.BBQ(0.3)} {
		b.Run(method.Name, func(b *testing.B) {
			for b.Loop() {
				epoch(b, data, method, adatron)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}

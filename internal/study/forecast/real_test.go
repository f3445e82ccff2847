package forecast_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
	"github.com/margincheck/margincheck/verify/claimtest"
)

const dataDir = "../../../../shared/data/"

var realData = []struct {
	name, file string
	options    dataset.Options
	images     bool
	designed   float64 // the most that the design may cost at η = 2, or 0
}{
	{"x-rays", "pneumoniamnist_balanced.npz", dataset.Options{}, true, 0.086},
	{"fashion", "t10k-images-idx3-ubyte.gz", dataset.Options{LabelFile: dataDir + "t10k-labels-idx1-ubyte.gz",
		Classes: []string{"7", "9"}}, true, 0.072},
	{"breast", "breastmnist.npz", dataset.Options{}, true, 0},
	{"wdbc", "wdbc.data", dataset.Options{Label: "2", Ignore: []string{"1"}}, false, 0},
	{"heart", "heart_scale", dataset.Options{}, false, 0},
}

// TestOnRealData logs the figures of docs/forecasts.md.
func TestOnRealData(t *testing.T) {
	if _, err := os.Stat(dataDir); err != nil {
		t.Skip("the real data sets are absent")
	}
	if !claimtest.Full() {
		t.Skip("in the full tier: set MARGINCHECK_FULL=1")
	}
	for _, set := range realData {
		t.Run(set.name, func(t *testing.T) {
			t.Parallel()
			file := must(dataset.Load(dataDir+set.file, set.options))(t)
			whole := must(lineup.Data(file, stream.DefaultSteps))(t)
			fitted := must(forecast.New(whole, 0))(t)
			if median, worst := forecastErrors(t, "fitted rows", fitted, whole); set.images &&
				!(median <= 0.05 && worst <= 0.15) {
				t.Errorf("the forecast is off by a median of %.3f and at worst %.3f", median, worst)
			}
			if cost, lead := designAgainstBaselines(t, "fitted rows", fitted, whole, "adatron:2"); set.designed > 0 &&
				!(cost <= set.designed && lead > 0) {
				t.Errorf("the design costs %.4f, and its least lead is %.4f", cost, lead)
			}

			halves := must(lineup.Split(file, stream.DefaultSteps, 0.5, 1))(t)
			half := must(forecast.New(halves, 0))(t)
			half.Rows = len(halves.Test.Positive)
			forecastErrors(t, "other half", half, halves.Test)
			designAgainstBaselines(t, "other half", half, halves.Test, "adatron:2")
		})
	}
}

// compare runs the policies at Δ = 0.2 from q0 = 1.
func compare(t *testing.T, m forecast.Model, source stream.Source, shuffles int, policies ...string) []stream.Result {
	l := must(lineup.New(t.Context(), lineup.Request{
		Source: source, Policies: policies, Deltas: []float64{0.2}, Problem: model.Problem{Eta: 1, Q0: 1},
		Setting: catalog.Setting{Rule: "adatron"},
	}))(t)
	for _, u := range l.Undesigned {
		u.Policy = must(m.Design(t.Context(), *u.Learner, u.Delta))(t)
	}
	o := stream.Options{Learner: l.Learner, Shuffles: shuffles, TuningShuffles: 10, Seed: 1, Budget: m.Budget}
	return must(stream.Compare(t.Context(), source, l.Contests, o))(t)[0]
}

// forecastErrors returns the median and the largest size of the relative error, over 16 settings.
func forecastErrors(t *testing.T, rows string, m forecast.Model, data stream.Data) (median, worst float64) {
	var policies []string
	for _, learner := range []string{"adatron:1", "adatron:2", "perceptron:1", "logistic:1"} {
		for _, policy := range []string{"random:0.3", "inner:0.7", "k-over-t:0.4", "k-over-t:2"} {
			policies = append(policies, policy+"@"+learner)
		}
	}
	var signed, sizes []float64
	for _, r := range compare(t, m, data, 100, policies...)[:len(policies)] {
		off := must(m.Cost(t.Context(), r.Method, 0.2))(t)/r.Cost.Mean - 1
		signed, sizes = append(signed, 100*off), append(sizes, math.Abs(off))
	}
	slices.Sort(signed)
	slices.Sort(sizes)
	median, worst = (sizes[7]+sizes[8])/2, sizes[15]
	t.Logf("%s: the error has a median size of %.1f%%, and runs from %+.1f%% to %+.1f%%", rows, 100*median, signed[0],
		signed[15])
	return median, worst
}

// designAgainstBaselines returns the design's cost, and the lowest end of the paired 95% intervals of its lead.
func designAgainstBaselines(
	t *testing.T, rows string, m forecast.Model, data stream.Data, learner string,
) (cost, lead float64) {
	results := compare(t, m, data, 100, "designed@"+learner, "baselines@"+learner)
	designed, best, lead := results[0], "", math.Inf(1)
	least := math.Inf(1)
	for _, r := range results[1:] {
		var gap stats.Moments
		for i, cost := range r.Costs {
			gap.Add(cost - designed.Costs[i])
		}
		reach := stats.Critical(0.05, gap.N()) * gap.SE()
		if lead = min(lead, gap.Mean()-reach); r.Cost.Mean < least {
			least, best = r.Cost.Mean, fmt.Sprintf("%s %.4f, a lead of %.4f ± %.4f", r.Method.Name, r.Cost.Mean,
				gap.Mean(), reach)
		}
	}
	t.Logf("%s: designed %.4f against %s", rows, designed.Cost.Mean, best)
	return designed.Cost.Mean, lead
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

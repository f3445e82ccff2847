package forecast_test

import (
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/margincheck/margincheck/internal/catalog"
	"github.com/margincheck/margincheck/internal/evidence"
	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/study/forecast"
	"github.com/margincheck/margincheck/internal/study/lineup"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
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

func needRealData(t *testing.T) {
	if _, err := os.Stat(dataDir); err != nil {
		t.Skip("the real data sets are absent")
	}
	if !evidence.FullTier() {
		t.Skip("in the full tier: set MARGINCHECK_FULL=1")
	}
}

// TestOnRealData logs the errors and the leads of docs/stream.md.
func TestOnRealData(t *testing.T) {
	needRealData(t)
	for _, set := range realData {
		t.Run(set.name, func(t *testing.T) {
			t.Parallel()
			file := must(dataset.Load(dataDir+set.file, set.options))(t)
			whole := must((&lineup.Preparation{Steps: stream.DefaultSteps}).Data(file))(t)
			fitted := must(forecast.New(whole, 0))(t)
			median, worst := summarise(t, "fitted rows", forecastErrors(t, fitted, whole))
			if set.images && !(median <= 0.05 && worst <= 0.15) {
				t.Errorf("the forecast is off by a median of %.3f and at worst %.3f", median, worst)
			}
			cost, lead := designAgainstBaselines(t, "fitted rows", fitted, whole, "adatron:2")
			if set.designed > 0 && !(cost <= set.designed && lead > 0) {
				t.Errorf("the design costs %.4f, and its least lead is %.4f", cost, lead)
			}

			var others []float64
			for seed := range uint64(12) {
				halves := must((&lineup.Preparation{Steps: stream.DefaultSteps}).Split(file, 0.5, seed))(t)
				half := must(forecast.New(halves, 0))(t)
				half.Rows = len(halves.Test.Positive)
				others = append(others, forecastErrors(t, half, halves.Test)...)
			}
			summarise(t, "other half", others)
		})
	}
}

// TestPilotsOfRealData logs the figures on pilots of docs/stream.md.
func TestPilotsOfRealData(t *testing.T) {
	needRealData(t)
	const pilots, delta = 4, 0.2
	learner := stream.Learner{Rule: model.Adatron{}, Eta: 2, Q0: 1}
	covered := 0
	for _, set := range realData {
		file := must(dataset.Load(dataDir+set.file, set.options))(t)
		for seed := range uint64(pilots) {
			split := must((&lineup.Preparation{Steps: stream.DefaultSteps}).Split(file, 1-100/float64(file.Rows),
				seed))(t)
			m := must(forecast.New(split, 0))(t)
			m.Rows = len(split.Test.Positive)
			designed := stream.Method{Policy: must(m.Design(t.Context(), learner, delta))(t), Learner: &learner}
			contests := []stream.Contest{{Delta: delta, Families: []stream.Family{{Method: designed}}}}
			o := stream.Options{Learner: learner, Shuffles: 100, Seed: 1}
			predicted := must(m.FromPilot(t.Context(), split.Data, contests, o))(t)[0][0].Cost
			measured := must(stream.Compare(t.Context(), split.Test, contests, o))(t)[0][0].Cost
			t.Logf("%s: forecast %.3f (%.3f to %.3f), measured %.4f ± %.4f",
				set.name, predicted.Mean, predicted.Low, predicted.High, measured.Mean, measured.SE)
			if predicted.Low <= measured.Mean && measured.Mean <= predicted.High {
				covered++
			}
		}
	}
	// With a true coverage of 95%, fewer than 16 of 20 has a chance of 0.3%.
	if covered < 16 {
		t.Errorf("%d of %d intervals hold the measured cost", covered, pilots*len(realData))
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

// forecastErrors returns the relative errors of the forecast in 16 settings.
func forecastErrors(t *testing.T, m forecast.Model, data stream.Data) (errors []float64) {
	var policies []string
	for _, learner := range []string{"adatron:1", "adatron:2", "perceptron:1", "logistic:1"} {
		for _, policy := range []string{"random:0.3", "inner:0.7", "k-over-t:0.4", "k-over-t:2"} {
			policies = append(policies, policy+"@"+learner)
		}
	}
	for _, r := range compare(t, m, data, 100, policies...)[:len(policies)] {
		errors = append(errors, must(m.End(t.Context(), r.Method, 0.2))(t).Cost/r.Cost.Mean-1)
	}
	return errors
}

// summarise returns the median and the largest size of an even number of errors.
func summarise(t *testing.T, rows string, errors []float64) (median, worst float64) {
	var sizes []float64
	for _, e := range errors {
		sizes = append(sizes, math.Abs(e))
	}
	slices.Sort(sizes)
	median = (sizes[len(sizes)/2-1] + sizes[len(sizes)/2]) / 2
	t.Logf("%s: the error has a median size of %.1f%%, and runs from %+.1f%% to %+.1f%%",
		rows, 100*median, 100*slices.Min(errors), 100*slices.Max(errors))
	return median, slices.Max(sizes)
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

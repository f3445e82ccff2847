package study

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/selftrain"
)

func TestClassShares(t *testing.T) {
	for i, y := range newDomain(1, 1).draw(1000, rng.New(1)).labels {
		if y != i%5 {
			t.Fatalf("balanced point %d has class %d", i, y)
		}
	}
	counts := make([]int, domainClasses)
	for _, y := range newDomain(1, 16).draw(310, rng.New(1)).labels {
		counts[y]++
	}
	if diff := cmp.Diff([]int{160, 80, 40, 20, 10}, counts); diff != "" {
		t.Error(diff)
	}
}

// The true posterior is calibrated, at any shift and imbalance.
func TestBayesIsCalibrated(t *testing.T) {
	const n = 50_000
	d := newDomain(2, 30)
	s := d.draw(n, rng.New(1))
	labels, confidence := d.bayes().Classify(s.points)
	diagram := make(selftrain.Reliability, 5)
	for i, c := range confidence {
		diagram.Add(c, labels[i] == s.labels[i])
	}
	// Sampling alone gives at most √(bins/n)/2 on average.
	if got, limit := diagram.ECE(), math.Sqrt(5.0/n); !(got < limit) {
		t.Errorf("calibration error %g, want below %g", got, limit)
	}
}

func TestVoteHistory(t *testing.T) {
	votes := []selftrain.Votes{{0, 0}, {0, 0}, {0, 0}}
	b, truth := newVoteHistory(votes), []int{0, 0, 1}
	var accuracy, voted float64
	for _, labels := range [][]int{{0, 1, 0}, {1, 0, 0}, {0, 1, 1}} {
		votes[0][labels[0]]++
		votes[1][labels[1]]++
		accuracy, voted = b.closeEpoch(labels, truth)
	}
	if accuracy != 2.0/3 || voted != 2.0/3 || b.correlation() != -1 {
		t.Errorf("accuracy %g, voted %g, correlation %g; want 2/3, 2/3 and -1", accuracy, voted, b.correlation())
	}
}

// asData drops the constant, and changes the unit of each feature.
func asData(s sample, unit func(j int, x float64) float64) *dataset.Data {
	d := &dataset.Data{
		Rows: len(s.points), Features: domainFeatures, Class: s.labels, ClassNames: []string{"a", "b", "c", "d", "e"},
	}
	for _, x := range s.points {
		for j, value := range x[:domainFeatures] {
			d.X = append(d.X, unit(j, value))
		}
	}
	return d
}

func adaptToShift(t *testing.T, unit func(int, float64) float64, heldOut bool) []Row {
	r := rng.New(1)
	d := Data{Source: asData(newDomain(0, 1).draw(200, r), unit), Target: asData(newDomain(1, 1).draw(200, r), unit)}
	if heldOut {
		d.HeldOut = asData(sample{identity(domainFeatures).sample(d.Target).points, d.Target.Class}, sameUnit)
	}
	d.Target.Class = nil
	a, err := d.Adapt(t.Context(), DefaultOptions(), true)
	if err != nil {
		t.Fatal(err)
	}
	return a.Rows
}

func sameUnit(_ int, x float64) float64 { return x }

func requireSamePredictions(t *testing.T, want, got []Row, tolerance float64) {
	for i := range want {
		if !cmp.Equal(want[i].labels, got[i].labels) ||
			!cmp.Equal(want[i].confidence, got[i].confidence, cmpopts.EquateApprox(0, tolerance)) {
			t.Errorf("the predictions of %s differ", want[i].Method)
		}
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	other := func(j int, x float64) float64 { return (x + 100) * math.Pow10(4*j-20) }
	requireSamePredictions(t, adaptToShift(t, sameUnit, false), adaptToShift(t, other, false), 1e-9)
}

func TestHeldOutLabelsOnlyScore(t *testing.T) {
	blind, scored := adaptToShift(t, sameUnit, false), adaptToShift(t, sameUnit, true)
	requireSamePredictions(t, blind, scored, 0)
	if !math.IsNaN(blind[0].Accuracy.Mean()) || !(scored[0].Accuracy.Mean() > 0.4) {
		t.Errorf("accuracy %g without labels and %g with them; want none, and twice that of chance",
			blind[0].Accuracy.Mean(), scored[0].Accuracy.Mean())
	}
}

func TestNearlyConstantFeatureStaysSmall(t *testing.T) {
	source := &dataset.Data{Rows: 4, Features: 2, X: []float64{0, 7, 0, 7, 0, 7, 1e-6, 7}}
	target := &dataset.Data{Rows: 2, Features: 2, X: []float64{30, 1, 30, 2}}
	s, constant, stray := standardise(source, target)
	got := s.sample(target).points[0]
	if constant != 1 || stray != 1 || !cmp.Equal(got, []float64{math.Sqrt2, 0, 1}, cmpopts.EquateApprox(0, 1e-9)) {
		t.Errorf("%d constant, %d stray, point %v; want 1, 1 and (√2, 0, 1)", constant, stray, got)
	}
}

func TestRoundingErrorsAreNoFeature(t *testing.T) {
	source := &dataset.Data{Rows: 2, Features: 2, X: []float64{0.3, 1, math.Nextafter(0.3, 1), 2}}
	if _, constant, _ := standardise(source, source); constant != 1 {
		t.Errorf("%d constant features, want 1", constant)
	}
}

// On such features the source's descent overshoots, and the target's collapses onto one class.
func TestUnscaledFeaturesMustBeSmall(t *testing.T) {
	small := asData(newDomain(0, 1).draw(200, rng.New(1)), sameUnit)
	large := asData(newDomain(0, 1).draw(200, rng.New(1)), func(_ int, x float64) float64 { return 30 * x })
	o := DefaultOptions()
	o.Methods, o.Epochs = nil, 1
	for want, d := range map[string]Data{
		"<nil>":                 {Source: small, Target: small},
		"the source's training": {Source: large, Target: large},
		"the target's features": {Source: small, Target: large},
	} {
		if _, err := d.Adapt(t.Context(), o, false); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRowsAreWhatThePredictionsGive(t *testing.T) {
	const n = 200
	r := rng.New(2)
	target := asData(newDomain(1, 4).draw(n, r), sameUnit)
	d := Data{Source: asData(newDomain(0, 1).draw(n, r), sameUnit), Target: target, HeldOut: target}
	a, err := d.Adapt(t.Context(), DefaultOptions(), true)
	path := filepath.Join(t.TempDir(), "predictions.csv")
	if err != nil || a.SavePredictions(path) != nil {
		t.Fatal("no predictions:", err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range a.Rows {
		col := slices.Index(records[0], string(row.Method))
		share := func(holds func(record []string, truth string) bool) (share float64) {
			for i, record := range records[1:] {
				if holds(record, target.ClassNames[target.Class[i]]) {
					share += 1.0 / n
				}
			}
			return share
		}
		accuracy := share(func(record []string, truth string) bool { return record[col] == truth })
		vanilla := share(func(record []string, truth string) bool { return record[3] == truth })
		changed := share(func(record []string, _ string) bool { return record[col] != record[1] })
		var confidence, top float64
		for _, record := range records[1:] {
			c, _ := strconv.ParseFloat(record[col+1], 64)
			confidence += c / n
		}
		for _, class := range target.ClassNames {
			top = max(top, share(func(record []string, _ string) bool { return record[col] == class }))
		}
		got := []float64{
			row.Accuracy.Mean(), row.Accuracy.SE(), row.Gain.Mean(),
			row.Changed.Mean(), row.Confidence.Mean(), row.TopShare.Mean(),
		}
		want := []float64{
			accuracy, math.Sqrt(accuracy * (1 - accuracy) / (n - 1)), accuracy - vanilla, changed, confidence, top,
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-12)); diff != "" {
			t.Error(row.Method, diff)
		}
	}
}

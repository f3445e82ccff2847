package sim_test

import (
	"errors"
	"math"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/margincheck/margincheck/internal/rounding"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

func TestOptionsAreTakenUpToTheirLimits(t *testing.T) {
	type o = sim.Options
	for i, c := range []struct {
		says string // empty if the options are good
		o
	}{
		{"", o{D: 2, Runs: 1, Workers: 4096, MaxEvents: 1}},
		{"", o{D: 2e9, Runs: 1, Times: []float64{2e9}, Engine: sim.Reduced, Force: true}},
		{"", o{D: 2e8, Runs: 1, Times: []float64{0}, Engine: sim.Vector, Workers: 2}},
		{"d", o{D: 2e8, Runs: 2, Times: []float64{0}, Engine: sim.Vector, Workers: 2}},
		{"d", o{D: 1, Runs: 1}},
		{`d .*limit is 4e\+18`, o{D: 2.1e9, Runs: 1, Times: []float64{2e9}, Engine: sim.Reduced, Force: true}},
		{"runs", o{D: 2}},
		{"workers", o{D: 2, Runs: 1, Workers: -1}},
		{"workers .*to 4096", o{D: 2, Runs: 1, Workers: 4097}},
		{"inputs", o{D: 2, Runs: 1, Inputs: "cauchy"}},
		{"engine", o{D: 2, Runs: 1, Engine: "fast"}},
		{"engine", o{D: 2, Runs: 1, Engine: sim.Reduced, Inputs: sim.Sign}},
		{"engine", o{D: 2, Runs: 1, Engine: sim.Event, Inputs: sim.Uniform}},
		{"max-events", o{D: 2, Runs: 1, MaxEvents: -1}},
		{"max-events", o{D: 2, Runs: 1, MaxEvents: 1, Engine: sim.Vector}},
		{"max-events", o{D: 2, Runs: 1, MaxEvents: 1, Engine: sim.Reduced}},
		{"max-events", o{D: 2, Runs: 1, MaxEvents: 1, Inputs: sim.Sign}},
		{`horizon .*limit is 4e\+18`, o{D: 2, Runs: 1, Times: []float64{2.1e18}, Force: true}},
	} {
		if c.Times == nil {
			c.Times = []float64{1}
		}
		_, err := sim.NewPlan(adatronWith(model.All{}), c.o)
		if errors.Is(err, model.ErrInvalid) != (c.says != "") ||
			err != nil && !regexp.MustCompile("^"+c.says).MatchString(err.Error()) {
			t.Errorf("case %d: got %v, want %q", i+1, err, c.says)
		}
	}
}

func TestAMixtureRefusesWhatItCannotRun(t *testing.T) {
	p := adatronWith(model.All{})
	p.Mixture = &model.Mixture{Variances: []float64{1, 2}, Weights: []float64{1}, Means: [][]float64{{1, 0}}}
	for _, c := range []struct {
		blamed string
		sim.Options
	}{
		{"d", sim.Options{D: 5}}, {"inputs", sim.Options{D: 4, Inputs: sim.Sign}},
		{"engine", sim.Options{D: 4, Engine: sim.Event}}, {"engine", sim.Options{D: 4, MaxEvents: 1}},
	} {
		c.Runs, c.Times = 1, []float64{1}
		_, err := sim.NewPlan(p, c.Options)
		if param, ok := errors.AsType[*model.ParamError](err); !ok || param.Param != c.blamed {
			t.Errorf("got %v, want the blame on %s", err, c.blamed)
		}
	}
}

func TestEachNumbersItsRunsAndStopsWhenAsked(t *testing.T) {
	enough := errors.New("enough")
	var next int
	o := sim.Options{D: 500, Runs: 1000, Times: []float64{2}, Workers: 2}
	err := sim.Each(t.Context(), adatronWith(model.All{}), o, func(index int, _ []model.Point) error {
		if index != next {
			t.Fatalf("run %d came as number %d", next, index)
		}
		if next++; next == 900 {
			return enough
		}
		return nil
	})
	if !errors.Is(err, enough) || next != 900 {
		t.Errorf("it ended after %d runs, with %v", next, err)
	}
}

// The policy counts the steps, which is the work.
func TestProgressIsTheShareOfTheSteps(t *testing.T) {
	for _, engine := range []sim.Engine{sim.Vector, sim.Reduced, sim.Event} {
		for _, runs := range []int{3, 600} {
			var steps, last float64
			o := sim.Options{D: 50, Runs: runs, Times: []float64{1, 2, 8}, Engine: engine, Workers: 1}
			o.Progress = func(fraction float64) {
				if last == 0 && steps > 50*64 {
					t.Errorf("%s: no word for %g steps", engine, steps)
				}
				if last = fraction; !(math.Abs(fraction-steps/float64(400*runs)) < 1e-9) {
					t.Errorf("%s: %g after %g steps of %d", engine, fraction, steps, 400*runs)
				}
			}
			runsOf(t, adatronWith(model.PolicyFunc(func(model.State, float64) float64 { steps++; return 0 })), o)
			if !(math.Abs(last-1) < 1e-9) {
				t.Errorf("%s: it ended at %g", engine, last)
			}
		}
	}
}

func TestSpareCoordinatesGoToTheLargestRemainders(t *testing.T) {
	var asked model.Spectrum
	for _, share := range []float64{0.22, 0.37, 0.41} {
		asked.Groups = append(asked.Groups, model.Group{Variance: 1, Share: share, Teacher: 1})
	}
	for d, want := range map[int][]float64{10: {2, 4, 4}, 12: {3, 4, 5}, 100: {22, 37, 41}} {
		reached, err := rounding.Spectrum(asked, d)
		var sizes []float64
		for _, g := range reached.Groups {
			sizes = append(sizes, g.Share*float64(d))
		}
		if err != nil || !cmp.Equal(sizes, want, cmpopts.EquateApprox(1e-12, 0)) {
			t.Errorf("d = %d: got %v, %v; want %v", d, sizes, err, want)
		}
	}
}

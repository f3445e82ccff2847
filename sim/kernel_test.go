package sim_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/sim/internal/kernel"
)

// eachKernel runs a test on each path of each kernel. At d = 70 the vector
// engine draws in single precision, and pads its vectors.
func eachKernel(t *testing.T, test func(t *testing.T, o sim.Options)) {
	for _, name := range kernel.Available() {
		for _, engine := range []sim.Engine{sim.Vector, sim.Reduced} {
			for _, d := range []int{3, 70} {
				t.Run(fmt.Sprintf("%s/%s/%d", name, engine, d), func(t *testing.T) {
					test(t, sim.Options{
						D: d, Runs: 3, Times: []float64{20}, Seed: 1, Engine: engine, Kernel: name, Workers: 1,
					})
				})
			}
		}
	}
}

func finalPoints(t *testing.T, p model.Problem, o sim.Options) (points []model.Point) {
	t.Helper()
	err := sim.Each(t.Context(), p, o, func(_ int, run []model.Point) error {
		points = append(points, run[len(run)-1])
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return points
}

func adatronUnder(policy model.Policy) model.Problem {
	return model.Problem{Rule: model.Adatron{}, Policy: policy, Eta: 1, Delta: 0.1, Q0: 1}
}

func TestKernelStreamIgnoresOutputTimesAndWorkers(t *testing.T) {
	eachKernel(t, func(t *testing.T, o sim.Options) {
		o.Runs = 20
		dense := o
		dense.Workers, dense.Times = 3, nil
		for step := range 20*o.D + 1 { // Longer output makes smaller batches, too.
			dense.Times = append(dense.Times, float64(step)/float64(o.D))
		}
		for _, policy := range []model.Policy{model.Inner{K: 1}, model.Random{P: 0.5}, model.MyopicCost(0.1, model.Noise{})} {
			want, got := finalPoints(t, adatronUnder(policy), o), finalPoints(t, adatronUnder(policy), dense)
			for run := range want {
				if got[run] != want[run] {
					t.Fatalf("%v, run %d: got %+v, want %+v", policy, run, got[run], want[run])
				}
			}
		}
	})
}

// Scaling by a power of two is exact, unless some number is held in single precision and leaves its range.
func TestKernelIsExactUnderScaling(t *testing.T) {
	eachKernel(t, func(t *testing.T, o sim.Options) {
		want := finalPoints(t, adatronUnder(model.Inner{K: 1}), o)
		for _, scale := range []float64{0x1p-49, 0x1p49} {
			p := adatronUnder(model.Inner{K: scale})
			p.Q0 = scale * scale
			for run, got := range finalPoints(t, p, o) {
				got.Overlap, got.Norm2 = got.Overlap/scale, got.Norm2/p.Q0
				if got != want[run] {
					t.Errorf("scale %g, run %d: got %+v, want %+v", scale, run, got, want[run])
				}
			}
		}
	})
}

// With a tiny η, each step of the Hebb rule adds η²(d − 1)/d² to b² on average.
// Weights in single precision would round every one of these steps away.
func TestKernelResolvesTinyErrors(t *testing.T) {
	eachKernel(t, func(t *testing.T, o sim.Options) {
		p := model.Problem{Rule: model.Hebb{}, Policy: model.All{}, Eta: 1e-8, M0: 1 - 0x1p-53, Q0: 1}
		o.Runs = 6000 / o.D
		d := float64(o.D)
		want := 0x1p-52 + 20*p.Eta*p.Eta*(d-1)/d
		var mean float64
		for _, point := range finalPoints(t, p, o) {
			mean += math.Pow(math.Pi*point.Error, 2) / float64(o.Runs)
		}
		// b² is close to a multiple of χ²(d − 1), and varies a little less.
		if se := want * math.Sqrt(2/(d-1)/float64(o.Runs)); !(math.Abs(mean-want) < 5*se) {
			t.Errorf("the mean of θ² is %g, want %g ± %g", mean, want, 5*se)
		}
	})
}

func TestKernelStepsDoNotAllocate(t *testing.T) {
	eachKernel(t, func(t *testing.T, o sim.Options) {
		o.Runs = 1
		for _, policy := range []model.Policy{model.Inner{K: 1}, model.MyopicCost(0.1, model.Noise{})} {
			allocations := func(steps float64) float64 {
				o.Times = []float64{steps / float64(o.D)}
				return testing.AllocsPerRun(3, func() { finalPoints(t, adatronUnder(policy), o) })
			}
			// The runtime may add a few for goroutines. One for each block of noise would be 150.
			if short, long := allocations(10), allocations(20_000); long > short+10 {
				t.Errorf("%v: %g allocations for a long run, %g for a short one", policy, long, short)
			}
		}
	})
}

func TestKernelChoice(t *testing.T) {
	plan := func(name string, inputs sim.Inputs) (sim.Plan, error) {
		return sim.NewPlan(adatronUnder(model.All{}), sim.Options{
			D: 8, Runs: 1, Times: []float64{1}, Kernel: name, Inputs: inputs,
		})
	}
	available := kernel.Available()
	widest := available[len(available)-1]
	for _, c := range []struct {
		asked  string
		inputs sim.Inputs
		want   string
	}{
		{"", "", widest}, {"auto", sim.Gaussian, widest}, {"portable", "", "portable"}, {widest, sim.Sign, "portable"},
	} {
		if got, err := plan(c.asked, c.inputs); err != nil || got.Kernel != c.want {
			t.Errorf("kernel %q with inputs %q: got %q, %v; want %q", c.asked, c.inputs, got.Kernel, err, c.want)
		}
	}
	plain, grouped, mixed := adatronUnder(model.All{}), adatronUnder(model.All{}), adatronUnder(model.All{})
	grouped.Spectrum = &model.Spectrum{Groups: []model.Group{{Variance: 2, Share: 1, Teacher: 1}}}
	mixed.Mixture = &model.Mixture{Variances: []float64{1}, Weights: []float64{1}, Means: [][]float64{{1}}}
	for _, c := range []struct {
		model.Problem
		engine sim.Engine
		want   string
	}{
		{plain, sim.Vector, widest}, {grouped, sim.Reduced, widest},
		{plain, sim.Event, "portable"}, {grouped, sim.Vector, "portable"}, {mixed, sim.Reduced, "portable"},
	} {
		got, err := sim.NewPlan(c.Problem, sim.Options{D: 8, Runs: 1, Times: []float64{1}, Engine: c.engine})
		if err != nil || got.Kernel != c.want {
			t.Errorf("%s with %v: got %q, %v; want %q", c.engine, c.Features(), got.Kernel, err, c.want)
		}
	}
	for _, name := range append(kernel.Names()[len(available):], "neon") {
		if _, err := plan(name, ""); !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), "portable") {
			t.Errorf("kernel %q: got %v, want bad input that lists the choices", name, err)
		}
	}
}

//go:build unix

package sim_test

import (
	"syscall"
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/sim/internal/kernel"
)

func cpuNanoseconds(b *testing.B) int64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// benchmark reports the CPU time and the wall time of a step, on each kernel.
func benchmark(b *testing.B, problem model.Problem, o sim.Options) {
	problem.Eta, problem.Q0 = 1, 1
	o.D, o.Times = 1000, []float64{10}
	for _, o.Kernel = range kernel.Available() {
		b.Run(o.Kernel, func(b *testing.B) {
			if _, err := sim.NewPlan(problem, o); err != nil { // It checks the kernel, once for the process.
				b.Fatal(err)
			}
			before := cpuNanoseconds(b)
			for b.Loop() {
				if _, err := sim.Ensemble(b.Context(), problem, o); err != nil {
					b.Fatal(err)
				}
			}
			steps := float64(b.N*o.Runs*o.D) * o.Times[0]
			b.ReportMetric(float64(cpuNanoseconds(b)-before)/steps, "cpu-ns/step")
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/steps, "wall-ns/step")
		})
	}
}

func BenchmarkVector(b *testing.B) {
	benchmark(b, adatronWith(model.Inner{K: 1}), sim.Options{Engine: sim.Vector, Runs: 16})
}

func BenchmarkReduced(b *testing.B) {
	benchmark(b, adatronWith(model.Inner{K: 1}), sim.Options{Engine: sim.Reduced, Runs: 800})
}

// BenchmarkPolicies runs the workloads of bench/policies.py, with its number of runs.
func BenchmarkPolicies(b *testing.B) {
	adatron, inner, myopic := model.Adatron{}, model.Inner{K: 1}, model.MyopicCost(0.1, model.Noise{})
	twoGroups := &model.Spectrum{Groups: []model.Group{
		{Variance: 4, Share: 0.2, Teacher: 1}, {Variance: 0.25, Share: 0.8, Teacher: 1},
	}}
	for _, w := range []struct {
		name string
		model.Problem
	}{
		{"inner", adatronWith(inner)},
		{"myopic", adatronWith(myopic)},
		{"formula", adatronWith(compiled(b, "abs(margin) < 3/(1+t)"))},
		{"logistic", model.Problem{Rule: model.Logistic{}, Policy: myopic}},
		{"smooth", adatronWith(compiled(b, "exp(-margin^2*t)"))},
		{"flips", model.Problem{Rule: adatron, Policy: inner, Noise: model.Noise{Flip: 0.1}}},
		{"memory", adatronWith(compiled(b, "abs(margin) < s; s(0) = 1; ds/dt = 2*s*(0.3 - queried)"))},
		{"spectrum", model.Problem{Rule: adatron, Policy: inner, Spectrum: twoGroups}},
	} {
		b.Run(w.name, func(b *testing.B) { benchmark(b, w.Problem, sim.Options{Engine: sim.Reduced, Runs: 200}) })
	}
}

func BenchmarkLoneRun(b *testing.B) {
	benchmark(b, adatronWith(model.Inner{K: 1}), sim.Options{Engine: sim.Reduced, Runs: 1})
}

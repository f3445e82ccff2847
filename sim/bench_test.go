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
func benchmark(b *testing.B, rule model.Rule, policy model.Policy, o sim.Options) {
	problem := model.Problem{Rule: rule, Policy: policy, Eta: 1, Q0: 1}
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
	benchmark(b, model.Adatron{}, model.Inner{K: 1}, sim.Options{Engine: sim.Vector, Runs: 16})
}

func BenchmarkReduced(b *testing.B) {
	benchmark(b, model.Adatron{}, model.Inner{K: 1}, sim.Options{Engine: sim.Reduced, Runs: 800})
}

// BenchmarkPolicies runs the workloads of bench/policies.py, with its number of runs.
func BenchmarkPolicies(b *testing.B) {
	for _, w := range []struct {
		name   string
		rule   model.Rule
		policy model.Policy
	}{
		{"inner", model.Adatron{}, model.Inner{K: 1}},
		{"myopic", model.Adatron{}, model.MyopicCost(0.1)},
		{"formula", model.Adatron{}, compiled(b, "abs(margin) < 3/(1+t)")},
		{"logistic", model.Logistic{}, model.MyopicCost(0.1)},
		{"smooth", model.Adatron{}, compiled(b, "exp(-margin^2*t)")},
	} {
		b.Run(w.name, func(b *testing.B) { benchmark(b, w.rule, w.policy, sim.Options{Engine: sim.Reduced, Runs: 200}) })
	}
}

func BenchmarkLoneRun(b *testing.B) {
	benchmark(b, model.Adatron{}, model.Inner{K: 1}, sim.Options{Engine: sim.Reduced, Runs: 1})
}

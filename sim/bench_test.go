package sim_test

import (
	"testing"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
)

func benchmark(b *testing.B, o sim.Options) {
	problem := model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Q0: 1}
	o.D, o.Times = 1000, []float64{10}
	for b.Loop() {
		if _, err := sim.Ensemble(b.Context(), problem, o); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*o.Runs*o.D*10), "ns/step")
}

func BenchmarkReduced(b *testing.B) { benchmark(b, sim.Options{Engine: sim.Reduced, Runs: 200}) }
func BenchmarkVector(b *testing.B)  { benchmark(b, sim.Options{Engine: sim.Vector, Runs: 2}) }

package kernel

import "testing"

func BenchmarkVariate(b *testing.B) {
	const d = 1024
	for _, name := range Available() {
		sampler, dst := newSampler(name, d, 1), make([]float64, d)
		perVariate := func(label string, work func()) {
			b.Run(label+"/"+name, func(b *testing.B) {
				for b.Loop() {
					work()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*d), "ns/variate")
			})
		}
		perVariate("fill", func() { sampler.stream.Fill(dst) })
		perVariate("draw", func() { sampler.Draw() })
		perVariate("learn", func() { sampler.Learn(1e-9) })
	}
}

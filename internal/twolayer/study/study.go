// Package study trains two-layer networks, and applies the myopic formula to each.
package study

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/internal/twolayer"
	"github.com/margincheck/margincheck/internal/twolayer/network"
)

// Training describes how one network is made.
type Training struct {
	D, Steps int
	Readout  []float64 // one for each unit
	Linear   bool      // σ(h) = h in place of GeLU
	Eta      float64
}

// Paper returns the illustration of Cui, Mignacco and Mori (arXiv:2610.23477).
func Paper() Training { return Training{D: 500, Steps: 2000, Readout: []float64{1, 1}, Eta: 1} }

// Train returns a trained network, and all that the formula may know of it.
func (t Training) Train(ctx context.Context, source *rng.Source) (*network.Network, twolayer.Student, error) {
	unit, student := network.GeLU, twolayer.Student{Readout: t.Readout, Activation: twolayer.GeLU}
	if t.Linear {
		unit, student.Activation = network.Linear, twolayer.Linear
	}
	net := network.New(t.D, t.Readout, unit, source)
	if err := net.Train(ctx, t.Steps, t.Eta, source); err != nil {
		return nil, student, err
	}
	student.Omega, student.Mu = net.Overlaps()
	return net, student, nil
}

// Options describes a study of independent networks.
type Options struct {
	Training
	Deltas        []float64
	Runs, Samples int // networks, and draws of h for each
	Seed          uint64
	Workers       int
	Force         bool          // go past the limit on work
	Progress      func(float64) // may be nil
}

// Limits on a request. Options.Force lifts only maxWork.
const (
	MaxUnits   = 1000
	maxWeights = 5e7
	maxSamples = 1e7
	maxWork    = 1e12 // multiplications, roughly
)

func (o Options) validate() error {
	k, d := float64(len(o.Readout)), float64(o.D)
	work := float64(o.Runs) * ((float64(o.Steps)+k)*(d+50)*(2*k+4) + float64(o.Samples)*(k*k+50*k+300+5*float64(len(o.Deltas))))
	switch {
	case o.D < 2:
		return fail.Param("d", o.D, "must be at least 2")
	case k < 1 || k > MaxUnits:
		return fail.Param("units", len(o.Readout), "must be from 1 to %d", MaxUnits)
	case k > d:
		return fail.Param("units", len(o.Readout), "must be below d = %d, or W cannot have full rank", o.D)
	case k == d:
		return fail.Param("units", len(o.Readout), "must be below d = %d, or the teacher lies in the row space of W", o.D)
	case k*d > maxWeights:
		return fail.Param("d", o.D, "W would hold %.3g weights, and the limit is %.0e", k*d, maxWeights)
	case !(0 < o.Eta && o.Eta <= 1e30):
		return fail.Param("eta", o.Eta, "must be above 0 and at most 1e30")
	case o.Steps < 0:
		return fail.Param("steps", o.Steps, "must be at least 0")
	case o.Runs < 1:
		return fail.Param("runs", o.Runs, "must be at least 1")
	case o.Samples < 1000 || o.Samples > maxSamples:
		return fail.Param("samples", o.Samples, "must be from 1000 to 1e7")
	case work > maxWork && !o.Force:
		return fail.TooMuchWork(fail.Invalid("this is %.1e operations, past the limit of %.0e; ask for fewer runs, steps or samples", work, maxWork))
	}
	for _, a := range o.Readout {
		if size := math.Abs(a); !(1e-30 <= size && size <= 1e30) {
			return fail.Param("readout", a, "each weight must have a size from 1e-30 to 1e30")
		}
	}
	for _, delta := range o.Deltas {
		if !(0 <= delta && delta <= 1e30) {
			return fail.Param("delta", delta, "must be from 0 to 1e30")
		}
	}
	return nil
}

// workers keeps the networks in memory at one time to about a gigabyte.
func (o Options) workers() int {
	bytesEach := 8*(len(o.Readout)+2)*o.D + 16*o.Samples
	return min(cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), max(1<<30/bytesEach, 1))
}

// Row summarises the networks at one price. Overlap leaves out any network that queries nothing.
type Row struct {
	Delta                                         float64
	MyopicCost, ThresholdCost, Overlap, QueryRate stats.Moments
}

// Study is the result of [Run].
type Study struct {
	Rows      []Row
	ErrorRate stats.Moments
	Warnings  []string
	First     Measured // the network that the figure shows
}

// Measured is one network, at each price.
type Measured struct {
	Posterior   *twolayer.Posterior
	errorRate   float64
	Comparisons []twolayer.Comparison
}

// Run trains and measures the networks.
func Run(ctx context.Context, o Options) (Study, error) {
	if err := o.validate(); err != nil {
		return Study{}, err
	}
	s := Study{Rows: make([]Row, len(o.Deltas))}
	err := parallel.Ordered(ctx, o.Runs, o.workers(), o.measure, func(run int, m Measured) error {
		if run == 0 {
			s.First = m
		}
		s.ErrorRate.Add(m.errorRate)
		for i, c := range m.Comparisons {
			row := &s.Rows[i]
			row.Delta = o.Deltas[i]
			row.MyopicCost.Add(c.MyopicCost)
			row.ThresholdCost.Add(c.ThresholdCost)
			row.QueryRate.Add(c.QueryRate)
			if c.QueryRate > 0 && c.Threshold == 0 {
				s.Warnings = []string{"the output underflows to 0 on more samples than the threshold may query, so the overlap " +
					"rests on ties broken at random; try a smaller η"}
			}
			if c.QueryRate > 0 {
				row.Overlap.Add(c.Overlap)
			}
		}
		if o.Progress != nil {
			o.Progress(float64(run+1) / float64(o.Runs))
		}
		return nil
	})
	return s, err
}

func (o Options) measure(ctx context.Context, run int) (m Measured, err error) {
	source := rng.New(o.Seed, uint64(run))
	_, student, err := o.Train(ctx, source)
	if err == nil {
		m.Posterior, err = twolayer.NewPosterior(student)
	}
	if err != nil {
		return m, fmt.Errorf("network %d: %w", run+1, err)
	}
	cloud, err := m.Posterior.Draw(ctx, o.Samples, source)
	if err != nil {
		return m, err
	}
	m.errorRate = cloud.ErrorRate()
	for _, delta := range o.Deltas {
		m.Comparisons = append(m.Comparisons, cloud.Compare(delta))
	}
	return m, nil
}

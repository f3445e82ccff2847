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
	"github.com/margincheck/margincheck/model"
)

// Training describes how one network is made.
type Training struct {
	D, Steps      int
	Eta           float64
	model.Network // whose start is not used: the weights start standard normal
}

// Paper returns the illustration of Cui, Mignacco and Mori (arXiv:2610.23477).
func Paper() Training {
	pair := model.Network{Readout: []float64{1, 1}, Activation: model.GeLU}
	return Training{D: 500, Steps: 2000, Eta: 1, Network: pair}
}

// Train returns a network that has learnt from every label.
func (t Training) Train(ctx context.Context, source *rng.Source) (*network.Network, error) {
	net := network.New(t.Network, t.D)
	net.Randomise(source)
	return net, net.Train(ctx, t.Steps, t.Eta, source)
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
	maxWeights = 5e7
	maxSamples = 1e7
	maxWork    = 1e12 // multiplications, roughly
)

func (o Options) validate() error {
	k, d := float64(len(o.Readout)), float64(o.D)
	training := (float64(o.Steps) + k) * (d + 50) * (2*k + 4)
	averaging := float64(o.Samples) * (k*k + 50*k + 300 + 5*float64(len(o.Deltas)))
	work := float64(o.Runs) * (training + averaging)
	switch {
	case o.D < 2:
		return fail.Param("d", o.D, "must be at least 2")
	case k > d:
		return fail.Param("units", o.Units(), "must be below d = %d, or W cannot have full rank", o.D)
	case k == d:
		return fail.Param("units", o.Units(), "must be below d = %d, or the teacher lies in the row space of W", o.D)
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
		return fail.TooMuchWork(fail.Invalid(
			"this is %.1e operations, past the limit of %.0e; ask for fewer runs, steps or samples", work, maxWork))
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

// Row summarises the networks at one price. Overlap leaves out the networks for which it does not exist.
type Row struct {
	Delta                                         float64
	MyopicCost, ThresholdCost, Overlap, QueryRate stats.Moments
}

// Study is the result of [Run].
type Study struct {
	Rows      []Row
	ErrorRate stats.Moments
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
	if err := cmp.Or(o.Network.Validate(), o.validate()); err != nil {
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
			if !math.IsNaN(c.Overlap) {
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
	net, err := o.Train(ctx, source)
	if err == nil {
		m.Posterior, err = twolayer.NewPosterior(net.Overlaps())
	}
	if err != nil {
		return m, fmt.Errorf("network %d: %w", run+1, err)
	}
	sample, err := m.Posterior.Draw(ctx, o.Samples, source)
	if err != nil {
		return m, err
	}
	m.errorRate = sample.ErrorRate()
	for _, delta := range o.Deltas {
		m.Comparisons = append(m.Comparisons, sample.Compare(delta))
	}
	return m, nil
}

// Package study compares the methods of package selftrain, on a
// simulated shift of domain or on a user's files.
package study

import (
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// The rows that are not methods of self-training.
const (
	Source     selftrain.Method = "source"     // the model before adaptation
	Supervised selftrain.Method = "supervised" // trained as the source model is, on the target's true labels
)

const (
	sourceSteps = 200
	neighbours  = 5

	maxEpochs = 5000
	maxBins   = 1000
	// maxWork is in multiplications, and takes a few minutes of one core.
	maxWork = 4e11
)

var sourceDescent = selftrain.Descent{Step: 0.5, Decay: 0.001}

// Options say how to adapt and how to score.
type Options struct {
	selftrain.Settings
	Methods       []selftrain.Method // vanilla runs in any case
	Epochs, Batch int
	Bins          int // of confidence

	Seed     uint64
	Workers  int
	Force    bool
	Progress func(fraction float64) // may be nil
}

// DefaultOptions returns those of the standard experiment.
func DefaultOptions() Options {
	return Options{Settings: selftrain.Defaults(), Methods: selftrain.Methods(), Epochs: 30, Batch: 50, Bins: 10}
}

func (o Options) validate() error {
	switch {
	case !(0 <= o.Lambda && o.Lambda <= 1):
		return fail.Param("lambda", o.Lambda, "must be from 0 to 1")
	case !(0 <= o.Beta && o.Beta <= 1):
		return fail.Param("beta", o.Beta, "must be from 0 to 1")
	case !(0 < o.Step && o.Step <= 100):
		return fail.Param("step", o.Step, "must be above 0 and at most 100")
	case o.Epochs < 1 || o.Epochs > maxEpochs:
		return fail.Param("epochs", o.Epochs, "must be from 1 to %d", maxEpochs)
	case o.Batch < 1:
		return fail.Param("batch", o.Batch, "must be at least 1")
	case o.Bins < 1 || o.Bins > maxBins:
		return fail.Param("bins", o.Bins, "must be from 1 to %d", maxBins)
	}
	return nil
}

// methods returns those to run, once each and in the standard order.
func (o Options) methods() []selftrain.Method {
	return slices.DeleteFunc(selftrain.Methods(), func(m selftrain.Method) bool {
		return m != selftrain.Vanilla && !slices.Contains(o.Methods, m)
	})
}

func (o Options) needsNeighbours() bool {
	return slices.ContainsFunc(o.Methods, selftrain.Method.NeedsNeighbours)
}

// work estimates the multiplications of one trial.
func (o Options) work(labelled, unlabelled, features, classes int) float64 {
	const overhead = 50 // of an exponential or a call
	n, width := float64(unlabelled), float64(features+overhead)
	visits := sourceSteps*float64(labelled) + float64(len(o.methods())*o.Epochs)*n
	work := 2 * visits * float64(classes) * width
	if o.needsNeighbours() {
		work += n * n / 2 * width
	}
	return work
}

func (o Options) allow(work float64, advice string) error {
	if work > maxWork && !o.Force {
		return fail.TooMuchWork(fail.Invalid("this is %.1e operations, past the limit of %.0e; %s",
			work, maxWork, advice))
	}
	return nil
}

func (o Options) report(done, total int) {
	if o.Progress != nil {
		o.Progress(float64(done) / float64(total))
	}
}

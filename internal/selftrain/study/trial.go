package study

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/internal/selftrain"
)

// sample holds points that end in a constant 1, and their classes if those are known.
type sample struct {
	points [][]float64
	labels []int
}

// trial is one problem of adaptation. No method sees the labels of the target
// or of the test set: they only score it.
type trial struct {
	Options
	source, target, test sample
	classes              int
	order                uint64 // seeds the order of the batches, which all methods share
}

// adapted is the end of one method's run.
type adapted struct {
	method selftrain.Method
	w      selftrain.Weights
	epochs []Epoch
	votes  *voteHistory // nil unless the method votes
}

// run returns the source model, then each method's.
func (t trial) run(ctx context.Context) ([]adapted, error) {
	start, err := sourceDescent.Fit(ctx, t.source.points, t.source.labels, t.classes, sourceSteps)
	if err != nil {
		return nil, err
	}
	if t.needsNeighbours() {
		if t.Neighbours, err = selftrain.Nearest(ctx, t.target.points, neighbours); err != nil {
			return nil, err
		}
	}
	models, methods := []adapted{{method: Source, w: start}}, t.methods()
	err = parallel.Ordered(ctx, len(methods), t.Workers,
		func(ctx context.Context, i int) (adapted, error) { return t.adapt(ctx, methods[i], start) },
		func(i int, a adapted) error {
			models = append(models, a)
			t.report(i+1, len(methods))
			return nil
		})
	return models, err
}

func (t trial) adapt(ctx context.Context, method selftrain.Method, start selftrain.Weights) (adapted, error) {
	trainer := selftrain.NewTrainer(method, t.Settings, start, t.target.points)
	a := adapted{method: method, w: trainer.W}
	if method.Votes() {
		a.votes = newVoteHistory(trainer.Anchor.Votes)
	}
	r := rand.New(rng.New(t.order))
	for range t.Epochs {
		for batch := range slices.Chunk(r.Perm(len(t.target.points)), t.Batch) {
			if err := ctx.Err(); err != nil {
				return a, err
			}
			trainer.Step(batch)
		}
		var e Epoch
		addKnown(&e.LabelAccuracy, agreement(trainer.Labels, t.target.labels))
		if a.votes != nil {
			accuracy, voted := a.votes.closeEpoch(trainer.Labels, t.target.labels)
			addKnown(&e.EnsembleAccuracy, accuracy)
			e.Voted.Add(voted)
			if method != selftrain.UVTE {
				e.Threshold.Add(trainer.Anchor.Delta)
			}
		}
		a.epochs = append(a.epochs, e)
	}
	return a, nil
}

// agreement returns the share of labels that match the truth, or NaN if that is nil.
func agreement(labels, truth []int) float64 {
	var same float64
	for i, label := range truth {
		same += numeric.Indicator(labels[i] == label)
	}
	return same / float64(len(truth))
}

package study

import (
	"context"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/internal/selftrain"
)

const (
	trainingPoints = 1000 // of the source, and of the target
	testPoints     = 5000
)

// Experiment adapts from one mixture of five Gaussians to a shifted one.
type Experiment struct {
	Options
	Runs      int
	Shift     float64 // 0 is none, and 1 the standard
	Imbalance float64 // the target's share of the first class over that of the last
}

// StandardExperiment returns the setting of the stored outside values.
func StandardExperiment() Experiment {
	return Experiment{Options: DefaultOptions(), Runs: 40, Shift: 1, Imbalance: 1}
}

// Replicate is one independent run.
type Replicate struct {
	Rows     []Row
	Findings Findings // nil unless AnCon ran
}

func (e Experiment) validate() error {
	switch {
	case e.Runs < 1:
		return fail.Param("runs", e.Runs, "must be at least 1")
	case !(0 <= e.Shift && e.Shift <= 3):
		return fail.Param("shift", e.Shift, "must be from 0 (no shift) to 3")
	case !(0.01 <= e.Imbalance && e.Imbalance <= 100):
		return fail.Param("imbalance", e.Imbalance, "must be from 0.01 to 100, where 1 is balanced")
	}
	if err := e.Options.validate(); err != nil {
		return err
	}
	work := e.work(2*trainingPoints, trainingPoints, domainFeatures, domainClasses)
	return e.allow(float64(e.Runs)*work, "ask for fewer runs or epochs")
}

// Each hands the replicates to use, in order.
func (e Experiment) Each(ctx context.Context, use func(Replicate)) error {
	if err := e.validate(); err != nil {
		return err
	}
	return parallel.Ordered(ctx, e.Runs, e.Workers, e.replicate, func(i int, r Replicate) error {
		use(r)
		e.report(i+1, e.Runs)
		return nil
	})
}

func (e Experiment) replicate(ctx context.Context, run int) (Replicate, error) {
	r, shifted := rng.New(e.Seed, rng.Key("selftrain"), uint64(run)), newDomain(e.Shift, e.Imbalance)
	t := trial{
		Options: e.Options, classes: domainClasses, order: r.Uint64(),
		source: newDomain(0, 1).draw(trainingPoints, r),
		target: shifted.draw(trainingPoints, r),
		test:   shifted.draw(testPoints, r),
	}
	t.Workers, t.Progress = 1, nil
	models, err := t.run(ctx)
	if err != nil {
		return Replicate{}, err
	}
	supervised, err := sourceDescent.Fit(ctx, t.target.points, t.target.labels, t.classes, sourceSteps)
	if err != nil {
		return Replicate{}, err
	}
	result := Replicate{Rows: t.score(append(models, adapted{method: Supervised, w: supervised}))}
	for _, m := range models {
		if m.method == selftrain.AnCon {
			result.Findings = t.examine(m, shifted.bayes(), supervised)
		}
	}
	return result, nil
}

// Run gathers the replicates. Its standard errors are over runs.
func (e Experiment) Run(ctx context.Context) (Study, error) {
	s := Study{Simulated: true}
	err := e.Each(ctx, func(r Replicate) {
		s.add(r.Rows)
		if r.Findings == nil {
			return
		}
		if s.Findings == nil {
			s.Findings = make([]stats.Moments, len(FindingColumns))
		}
		for i, column := range FindingColumns {
			addKnown(&s.Findings[i], r.Findings[column.Name])
		}
	})
	return s, err
}

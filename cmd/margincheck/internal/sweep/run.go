package sweep

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/parallel"
)

// Shard is share number Index, from 0, of Count shares of a sweep.
type Shard struct{ Index, Count int }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// Of deals the cells out in turn, so that each share spans the grid.
func (s Shard) Of(cells []Cell) (share []Cell) {
	for i := s.Index; i < len(cells); i += s.Count {
		share = append(share, cells[i])
	}
	return share
}

// Pending returns the cells that have no result yet. A cell that ended in an
// error is among them, since its cause may have gone.
func (s *Store) Pending(cells []Cell) (pending []Cell, _ error) {
	for _, c := range cells {
		outcome, found, err := s.get(c)
		if err != nil {
			return nil, err
		}
		if !found || outcome.Output == nil && !outcome.NoLaw {
			pending = append(pending, c)
		}
	}
	return pending, nil
}

// Run computes cells, several at a time, and stores each as soon as it ends.
// It reports the fraction finished so far.
func (s *Store) Run(ctx context.Context, cells []Cell, workers int, progress func(float64),
	compute func(context.Context, Cell) Outcome,
) error {
	return parallel.Ordered(ctx, len(cells), workers,
		func(ctx context.Context, i int) (struct{}, error) {
			outcome := compute(ctx, cells[i])
			if err := ctx.Err(); err != nil {
				return struct{}{}, err
			}
			return struct{}{}, s.put(cells[i], outcome)
		},
		func(i int, _ struct{}) error {
			progress(float64(i+1) / float64(len(cells)))
			return nil
		})
}

// Tidy removes what a killed run left half written for these cells. Other
// shards may be writing, so only a run of the whole sweep tidies the manifest.
func (s *Store) Tidy(cells []Cell, whole bool) {
	var paths []string
	for _, c := range cells {
		paths = append(paths, s.path(c))
	}
	files.RemovePartial(paths...)
	if whole {
		files.RemovePartial(filepath.Join(s.Dir, manifestName))
	}
}

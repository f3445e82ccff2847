package control

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
	"github.com/margincheck/margincheck/theory/internal/system"
)

// evaluationsPerBlock limits the evaluations of the drift for one family: about 2 s at 50 blocks.
const evaluationsPerBlock = 15_000

// effort says how hard a search works.
type effort struct {
	shooting    float64 // the tolerance of a run
	rough, fine float64 // Starts are compared after a rough descent, and the best gets a fine one.
	descents    int     // the most starts to descend from
}

// effort is less on a mixture of many directions, where a run costs a hundred times as much.
func (t Task) effort() effort {
	const manyDirections = 64
	if m := t.Problem.Mixture; m != nil && len(m.Variances) > manyDirections {
		return effort{shooting: 1e-5, rough: 1e-4, fine: 1e-6, descents: 1}
	}
	return effort{shooting: 1e-8, rough: 1e-6, fine: 1e-9, descents: math.MaxInt}
}

// search shoots for the families of one task. It keeps each result, because a
// family starts from those that it contains.
type search struct {
	Task
	best map[sizedFamily]candidate
}

// sizedFamily is a family with its number of blocks.
type sizedFamily struct {
	family Family
	blocks int
}

func (t Task) shooter(blocks int) *shooter {
	return &shooter{
		task: t, system: system.NewAdjoint(t.Problem), tolerance: t.effort().shooting,
		evaluationsLeft: evaluationsPerBlock * max(blocks, DefaultBlocks),
	}
}

// bestSchedule returns the best member of a family of schedules, fitted to a query rate near the budget.
func (s *search) bestSchedule(ctx context.Context, family Family, budget float64) (Result, error) {
	f := sizedFamily{family, 1}
	if family == ScheduledInner || family == ScheduledBand {
		f.blocks = s.Blocks
	}
	p, err := s.tune(ctx, f)
	if err == nil && budget != s.Budget {
		p, err = s.shooter(f.blocks).fit(ctx, p, p.end[margin.Queries]/s.Horizon+budget-s.Budget)
	}
	if err != nil {
		return Result{}, err
	}
	result := Result{Estimate: p.value, Stop: p.stop}
	switch first := p.arcs[0]; family {
	case Random:
		result.Policy = model.Random{P: first.P}
	case ConstantInner:
		result.Policy = model.Inner{K: first.Hi}
	case ConstantBand:
		result.Policy = model.Band{Lo: first.Lo, Hi: first.Hi}
	default:
		result.Policy = p.schedule()
	}
	return result, nil
}

func (s trajectory) schedule() (schedule model.Schedule) {
	for _, a := range s.arcs {
		schedule.Blocks = append(schedule.Blocks, a.Block)
	}
	return schedule
}

// resampled gives each of this many blocks the band at its middle.
func (s trajectory) resampled(blocks int) controlLaw {
	return func(k int, _ model.State) model.Block { return s.arcs[(2*k+1)*len(s.arcs)/(2*blocks)].Block }
}

func (s *search) tune(ctx context.Context, f sizedFamily) (candidate, error) {
	if p, done := s.best[f]; done {
		return p, nil
	}
	d := s.design(f)
	if f.blocks > DefaultBlocks { // Fine blocks have many poor local optima, so they refine coarser ones.
		d.contains = slices.Insert(d.contains, 0, sizedFamily{f.family, (f.blocks + 1) / 2})
		d.starts = nil
	}
	var nested []controlLaw
	for _, smaller := range d.contains {
		p, err := s.tune(ctx, smaller)
		if err != nil {
			return candidate{}, err
		}
		nested = append(nested, p.resampled(f.blocks))
	}
	d.starts = append(nested, d.starts...)
	shooter := s.shooter(f.blocks)
	starts, err := shooter.shortlist(ctx, d, f.blocks)
	if err != nil {
		return candidate{}, err
	}
	best, err := shooter.improve(ctx, starts)
	if err != nil {
		best.stop = WorkLimit
	}
	s.best[f] = best
	return best, ctx.Err()
}

// shortlist runs the starts, and returns the best few that differ. The first is
// at least as good as every family that this one contains.
func (s *shooter) shortlist(ctx context.Context, d design, blocks int) (kept []candidate, failure error) {
	for _, law := range d.starts {
		if p, err := s.begin(ctx, d.shape, blocks, law); err == nil {
			kept = append(kept, p)
		} else {
			failure = cmp.Or(failure, err)
		}
	}
	if len(kept) == 0 || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), failure)
	}
	slices.SortStableFunc(kept, func(a, b candidate) int { return cmp.Compare(a.value, b.value) })
	kept = slices.CompactFunc(kept, func(a, b candidate) bool { return math.Abs(a.value-b.value) <= 1e-7*a.value })
	return kept[:min(len(kept), d.descents, s.task.effort().descents)], nil
}

// improve descends from each start and refines the best. With an error it returns the best so far.
func (s *shooter) improve(ctx context.Context, starts []candidate) (candidate, error) {
	best, bestMerit := starts[0], s.newMerit(starts[0])
	effort := s.task.effort()
	try := func(start candidate) error {
		m := bestMerit
		p, err := s.descend(ctx, start, &m, effort.rough)
		if p.value < best.value {
			best, bestMerit = p, m
		}
		return err
	}
	for _, start := range starts {
		if err := try(start); err != nil {
			return best, err
		}
	}
	// The shifts and the exchange open and close blocks, which a descent cannot.
	// Each is repeated while it helps, until none does.
	for move, failures := 0, 0; len(best.arcs) > 1 && failures <= len(best.shifts()); {
		var law controlLaw
		if shifts := best.shifts(); 0 < move && move <= len(shifts) {
			law = shifts[move-1]
		} else {
			move, law = 0, s.exchange(ctx, best, bestMerit, effort.rough)
		}
		before := best.value
		if law != nil {
			if start, err := s.begin(ctx, best.shape, len(best.arcs), law); err == nil {
				if err := try(start); err != nil {
					return best, err
				}
			}
		}
		if best.value < before*(1-effort.rough) {
			failures = 0
		} else {
			move, failures = move+1, failures+1
		}
	}
	return s.descend(ctx, best, &bestMerit, effort.fine)
}

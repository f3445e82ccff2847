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
	best   map[Family]candidate
	coarse *search // with half the blocks
}

func (t Task) shooter() *shooter {
	return &shooter{
		task: t, system: system.NewAdjoint(t.Problem), tolerance: t.effort().shooting,
		evaluationsLeft: evaluationsPerBlock * max(t.Blocks, DefaultBlocks),
	}
}

// find returns the best schedule of a family, fitted to a query rate near the budget.
func (s *search) find(ctx context.Context, family Family, budget float64) (proposal, error) {
	p, err := s.tune(ctx, family)
	if err == nil && budget != s.Budget {
		p, err = s.shooter().fit(ctx, p, p.end[margin.Queries]/s.Horizon+budget-s.Budget)
	}
	if err != nil {
		return proposal{}, err
	}
	result := proposal{estimate: p.value, stop: p.stop}
	switch first := p.arcs[0]; family {
	case Random:
		result.policy = model.Random{P: first.P}
	case ConstantInner:
		result.policy = model.Inner{K: first.Hi}
	case ConstantBand:
		result.policy = model.Band{Lo: first.Lo, Hi: first.Hi}
	default:
		result.policy = p.schedule()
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

func (s *search) tune(ctx context.Context, family Family) (candidate, error) {
	if p, done := s.best[family]; done {
		return p, nil
	}
	d := s.design(family)
	var nested []controlLaw
	if d.blocks > DefaultBlocks { // Fine blocks have many poor local optima, so they refine coarser ones.
		if s.coarse == nil {
			s.coarse = &search{Task: s.Task, best: map[Family]candidate{}}
			s.coarse.Blocks = (d.blocks + 1) / 2
		}
		p, err := s.coarse.tune(ctx, family)
		if err != nil {
			return candidate{}, err
		}
		nested, d.starts = append(nested, p.resampled(d.blocks)), nil
	}
	for _, smaller := range d.contains {
		p, err := s.tune(ctx, smaller)
		if err != nil {
			return candidate{}, err
		}
		nested = append(nested, p.resampled(d.blocks))
	}
	shooter := s.shooter()
	starts, err := shooter.shortlist(ctx, d, slices.Concat(nested, d.starts))
	if err != nil {
		return candidate{}, err
	}
	best, err := shooter.improve(ctx, starts)
	if err != nil {
		best.stop = WorkLimit
	}
	s.best[family] = best
	return best, ctx.Err()
}

// shortlist runs the starts, and returns the best few that differ. The first is
// at least as good as every family that this one contains.
func (s *shooter) shortlist(ctx context.Context, d design, starts []controlLaw) (kept []candidate, failure error) {
	for _, law := range starts {
		if p, err := s.begin(ctx, d.shape, d.blocks, law); err == nil {
			kept = append(kept, p)
		} else {
			failure = cmp.Or(failure, err)
		}
	}
	if len(kept) == 0 || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), failure)
	}
	slices.SortStableFunc(kept, byValue)
	kept = slices.CompactFunc(kept, func(a, b candidate) bool { return math.Abs(a.value-b.value) <= 1e-7*a.value })
	return kept[:min(len(kept), d.descents, s.task.effort().descents)], nil
}

// improve descends from each start and refines the best. With an error it returns the best so far.
func (s *shooter) improve(ctx context.Context, starts []candidate) (candidate, error) {
	best, bestMerit := starts[0], s.newMerit(starts[0])
	effort := s.task.effort()
	try := func(start candidate) (better bool, _ error) {
		m := bestMerit
		p, err := s.descend(ctx, start, &m, effort.rough)
		better = p.value < best.value*(1-effort.rough)
		if p.value < best.value {
			best, bestMerit = p, m
		}
		return better, err
	}
	for _, start := range starts {
		if _, err := try(start); err != nil {
			return best, err
		}
	}
	// These moves open and close blocks, which a descent cannot. Each is repeated while it helps, until none does.
	moves := []func() controlLaw{
		func() controlLaw { return s.exchange(ctx, best, bestMerit, effort.rough) },
		func() controlLaw { return best.stretched(1) },
		func() controlLaw { return best.stretched(-1) },
	}
	for move, failures := 0, 0; failures < len(moves) && len(best.arcs) > 1; {
		better := false
		if law := moves[move](); law != nil {
			if start, err := s.begin(ctx, best.shape, len(best.arcs), law); err == nil {
				better, err = try(start)
				if err != nil {
					return best, err
				}
			}
		}
		if better {
			failures = 0
		} else {
			move, failures = (move+1)%len(moves), failures+1
		}
	}
	return s.descend(ctx, best, &bestMerit, effort.fine)
}

// Package coverage applies the bounds to students that SGD trained, and measures how
// often they hold and how loose they are.
package coverage

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/oracle/holdout"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/theory/bounds"
)

// Options describes a study. Each student meets one fresh test set of each size.
type Options struct {
	Problem     model.Problem
	Sim         sim.Options // with one time, and without D
	Dims, Sizes []int
	Tail, Flip  float64 // Flip is the chance that a test label is wrong
}

// SE returns the standard error of a coverage that is as promised.
func (o Options) SE() float64 { return math.Sqrt(o.Tail * (1 - o.Tail) / float64(o.Sim.Runs)) }

// Methods returns the bounds that need only the observed risk.
func Methods() []bounds.Method {
	return []bounds.Method{bounds.Hoeffding, bounds.KLInverse, bounds.ClopperPearson}
}

// Row is the result at one d and n.
type Row struct {
	D, N int
	Risk float64 // the mean true risk
	// Needed is the least ε that covers all but a fraction Tail of the students.
	Needed float64
	Bounds []Result // one for each of [Methods]
}

// Result is how one bound did.
type Result struct {
	Epsilon   float64 // its mean
	Coverage  float64 // the fraction of students with R ≤ R̂ + ε
	Looseness float64 // Epsilon over Needed, or NaN if none was needed
}

// Plans checks a request, and returns how each dimension would run.
func (o Options) Plans() (plans []sim.Plan, _ error) {
	const maxRuns, maxWork = 1e7, 1e12
	runs := float64(o.Sim.Runs)
	switch {
	case !(0 < o.Tail && o.Tail < 0.5):
		return nil, fail.Param("tail", o.Tail, "must be above 0 and below 0.5")
	case !(0 <= o.Flip && o.Flip < 0.5):
		return nil, fail.Param("flip", o.Flip, "must be at least 0 and below 0.5")
	case runs*o.Tail < 10 || runs > maxRuns:
		return nil, fail.Param("runs", o.Sim.Runs, "must be at least 10/tail = %.4g, to see the tail, and at most 1e7",
			10/o.Tail)
	}
	for _, n := range o.Sizes {
		if n < 1 || n > 1e12 {
			return nil, fail.Param("n", n, "must be from 1 to 1e12")
		}
		if work := float64(n) * runs * float64(len(o.Dims)); work > maxWork && !o.Sim.Force {
			return nil, fail.TooMuchWork(fail.Param("n", n,
				"this is %.1e test samples, past the limit of %.0e; ask for less", work, maxWork))
		}
	}
	for _, d := range o.Dims {
		o.Sim.D = d
		plan, err := sim.NewPlan(o.Problem, o.Sim)
		if err != nil {
			return nil, fail.Rename(err, "d", "dims")
		}
		plans = append(plans, plan)
	}
	return plans, nil
}

// Run returns a row for each d and n of a request that [Options.Plans] accepts, and reports the fraction done.
func Run(ctx context.Context, o Options, progress func(float64)) (rows []Row, _ error) {
	for _, d := range o.Dims {
		o.Sim.D = d
		students, err := Students(ctx, o.Problem, o.Sim)
		if err != nil {
			return nil, err
		}
		for _, n := range o.Sizes {
			row, err := o.test(ctx, students, n)
			if err != nil {
				return nil, err
			}
			rows = append(rows, row)
			progress(float64(len(rows)) / float64(len(o.Dims)*len(o.Sizes)))
		}
	}
	return rows, nil
}

// Students returns the end of each run of SGD.
func Students(ctx context.Context, p model.Problem, o sim.Options) (students []model.Point, _ error) {
	// A student's risk depends only on its angle, however it was trained.
	const training = model.Flips | model.Probit | model.VaryingRate | model.Decaying | model.StatefulRule
	if err := p.Only("the study of coverage", training); err != nil {
		return nil, err
	}
	err := sim.Each(ctx, p, o, func(_ int, run []model.Point) error {
		students = append(students, run[len(run)-1])
		return nil
	})
	return students, err
}

func (o Options) test(ctx context.Context, students []model.Point, n int) (Row, error) {
	countMistakes := func(ctx context.Context, i int) (count int, _ error) {
		const stride = 1 << 22 // between looks at the context
		source := rng.New(o.Sim.Seed, rng.Key("test set"), uint64(o.Sim.D), uint64(n), uint64(i))
		for left := n; left > 0 && ctx.Err() == nil; left -= stride {
			count += holdout.StudentMistakes(students[i], min(left, stride), o.Flip, source)
		}
		return count, ctx.Err()
	}
	mistakes, err := parallel.Map(ctx, len(students), o.Sim.Workers, countMistakes)
	if err != nil {
		return Row{}, err
	}
	risks, gaps := make([]float64, len(students)), make([]float64, len(students))
	for i, student := range students {
		risks[i] = HalfSpaceRisk(math.Pi*student.Error, o.Flip)
		gaps[i] = risks[i] - float64(mistakes[i])/float64(n)
	}
	row := Row{
		D: o.Sim.D, N: n, Risk: stat.Mean(risks, nil),
		Needed: stat.Quantile(1-o.Tail, stat.Empirical, slices.Sorted(slices.Values(gaps)), nil),
	}
	for _, method := range Methods() {
		epsilons, err := epsilonsOf(ctx, method, mistakes, n, o.Tail)
		if err != nil {
			return Row{}, err
		}
		row.Bounds = append(row.Bounds, judge(gaps, epsilons, row.Needed))
	}
	return row, nil
}

// epsilonsOf returns a bound's ε for each observed count of mistakes in n samples.
func epsilonsOf(ctx context.Context, method bounds.Method, mistakes []int, n int, tail float64) ([]float64, error) {
	epsilons, known := make([]float64, len(mistakes)), map[int]float64{}
	for i, k := range mistakes {
		if _, ok := known[k]; !ok {
			epsilon, err := bounds.Bound{Method: method, Risk: float64(k) / float64(n)}.Epsilon(int64(n), tail)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			known[k] = epsilon
		}
		epsilons[i] = known[k]
	}
	return epsilons, nil
}

func judge(gaps, epsilons []float64, needed float64) Result {
	r := Result{Epsilon: stat.Mean(epsilons, nil), Looseness: math.NaN()}
	for i, gap := range gaps {
		if gap <= epsilons[i] {
			r.Coverage++
		}
	}
	r.Coverage /= float64(len(gaps))
	if needed > 0 {
		r.Looseness = r.Epsilon / needed
	}
	return r
}

// HalfSpaceRisk returns the risk f + (1 − 2f) θ/π of a linear classifier at an angle
// θ in [0, π] to the teacher, on Gaussian inputs whose labels are flipped with
// probability f < ½. No classifier does better than the teacher's f.
func HalfSpaceRisk(angle, flip float64) float64 { return flip + (1-2*flip)*angle/math.Pi }

package sim

import (
	"context"
	"math/bits"
	"slices"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/internal/kernel"
)

// pack steps runs of the reduced chain together, one in each lane. Each draws
// from its own stream, in the order in which it would alone, and gets the very
// same bits. So no result depends on how the runs are packed, and a pack that
// meets trouble can leave its runs to be taken one by one, which names the cause.
type pack struct {
	*kernel.Lanes
	stepper *kernel.Stepper
	problem model.Problem
	options Options
	d       float64

	runs   []*reduced
	step   int64
	t      float64
	memory *laneMemory // nil unless the policy has variables

	policy, rule      *array.Program
	prob, asked, gain *array.Vector // asked is prob, if that needs no coin
}

func newPack(p model.Problem, o Options, plan Plan, width int) *pack {
	k := &pack{problem: p, options: o, d: float64(o.D)}
	k.Lanes, k.stepper = new(kernel.Lanes), kernel.NewStepper(plan.Kernel)
	shared := new(scratch)
	for range width {
		r := newReduced(newLearner(p, o.D), plan.Kernel)
		r.scratch = shared
		k.runs = append(k.runs, r)
	}
	if variables := len(model.Variables(p.Policy)); variables > 0 {
		k.memory = &laneMemory{values: make([]array.Vector, variables)}
	}
	k.policy = array.NewProgram(&k.stepper.Array, nil)
	var certain bool
	k.prob, certain = k.appendPolicy(k.policy)
	k.asked = k.prob
	if !certain {
		k.asked = new(array.Vector)
	}
	k.rule = array.NewProgram(&k.stepper.Array, k.asked)
	k.gain = k.appendRule(k.rule)
	if k.memory != nil {
		k.appendRates()
	}
	return k
}

// run fills outcomes with the runs from number first on. It returns false if one
// of them fails, or the context ends.
func (k *pack) run(ctx context.Context, first int, outcomes []outcome, progress *progress) bool {
	// It divides the stride of a lone run, so a pack sees any divergence that the run would.
	const stride = reducedStride / 16
	times, runs := k.options.Times, k.runs[:len(outcomes)]
	steps := stepsAt(k.options.horizon(), k.options.D)
	k.step = 0
	for i := range runs {
		k.start(i, first+i)
		outcomes[i] = outcome{points: make([]model.Point, len(times)), reached: len(times), events: steps}
	}
	for j, t := range times {
		for to := stepsAt(t, k.options.D); k.step < to; {
			if ctx.Err() != nil || !k.advance(runs, min(to, k.step+stride)) {
				return false
			}
			progress.reach(float64(first) + float64(len(runs))*float64(k.step)/float64(steps))
		}
		k.t = float64(k.step) / k.d
		for i := range runs {
			outcomes[i].points[j] = k.problem.Measure(k.stateOf(i), float64(k.Mistakes[i])/k.d)
		}
	}
	progress.reach(float64(first + len(runs)))
	return true
}

// start puts the run with this index in lane i.
func (k *pack) start(i, index int) {
	r := k.runs[i]
	r.reset(k.options.Seed, index)
	r.start()
	k.Overlap[i], k.Perp[i], k.Norm2[i] = r.state.Overlap, r.state.Perp, r.state.Norm2
	k.Queries[i], k.Mistakes[i] = 0, 0
	k.Coins[0][i], k.Coins[1][i], k.Coins[2][i], k.Coins[3][i] = r.coins.A, r.coins.B, r.coins.C, r.coins.D
	k.Square[i] = r.squares[0]
	if k.memory != nil {
		k.memory.start(i, r.state.Memory)
	}
}

func (k *pack) advance(runs []*reduced, to int64) bool {
	n, rate := len(runs), k.problem.Eta/k.d
	for ; k.step < to; k.step++ {
		k.t = float64(k.step) / k.d
		if k.problem.Rate != nil {
			eta, err := k.problem.EtaAt(k.t)
			if err != nil {
				return false
			}
			rate = eta / k.d
		}
		sample := int(k.step % kernel.SamplesPerBlock)
		if sample == 0 {
			for i, r := range runs {
				k.Flipped[i] = r.drawSamples(k.Samples[i][:2*kernel.SamplesPerBlock])
			}
		}
		k.stepper.Present(k.Lanes, sample, n)
		k.policy.Run(n)
		if k.asked != k.prob {
			k.stepper.Toss(k.Lanes, k.asked, k.prob, n)
		}
		k.rule.Run(n)
		if k.memory != nil {
			k.memory.update.Run(n)
		}
		if !k.learn(rate, n) {
			return false
		}
	}
	return !slices.ContainsFunc(k.Norm2[:n], diverged) && (k.memory == nil || k.memory.inRange(n))
}

// learn counts the present sample and steps the students. It returns false if a lane has failed.
func (k *pack) learn(rate float64, n int) bool {
	keep := k.runs[0].keep
	if k.problem.Spectrum != nil { // Its update is long, so only the lanes that need it take it.
		moved, ok := k.stepper.Count(k.Lanes, k.asked, k.gain, rate, n)
		k.Decay(keep, n)
		for ; moved != 0; moved &= moved - 1 {
			i := bits.TrailingZeros64(moved) % array.Width
			r := k.runs[i]
			m, b := r.directions.learn(r.nextUpdate(), k.Overlap[i], k.Perp[i], k.Step[i], k.Field[i], k.Across[i])
			k.Set(i, m, b)
		}
		return ok
	}
	used, ok := k.stepper.Learn(k.Lanes, k.asked, k.gain, rate, keep, n)
	for ; used != 0; used &= used - 1 {
		i := bits.TrailingZeros64(used) % array.Width
		r := k.runs[i]
		r.nextSquare()
		k.Square[i] = r.squares[r.taken]
	}
	return ok
}

// laneMemory is the variables of a [model.Remembering] policy in the lanes of a pack.
type laneMemory struct {
	values  []array.Vector // of each variable
	peak    array.Vector   // the largest size of any so far, since a lone run would stop at an overflow
	update  *array.Program // adds the rates of the present sample, over d
	oneLane model.Memory
}

func (m *laneMemory) start(lane int, start *model.Memory) {
	for j := range m.values {
		m.values[j][lane] = start[j]
	}
	m.peak[lane] = 0
}

// of returns the variables of one lane, in memory that the next call reuses. A nil m has none.
func (m *laneMemory) of(lane int) *model.Memory {
	if m == nil {
		return nil
	}
	for j := range m.values {
		m.oneLane[j] = m.values[j][lane]
	}
	return &m.oneLane
}

func (m *laneMemory) inRange(n int) bool { return !slices.ContainsFunc(m.peak[:n], model.Overflowed) }

// appendRates writes the program that updates the memory, with the operations of [model.Remember].
func (k *pack) appendRates() {
	m, p := k.memory, array.NewProgram(&k.stepper.Array, nil)
	m.update = p
	var rates []*array.Vector
	switch policy := k.problem.Policy.(type) {
	case *formula.Policy:
		in := k.inputs(&k.Margin)
		in.Queried, in.Signed = k.asked, &k.Signed
		rates = policy.AppendRates(p, in)
	case model.Remembering:
		var all [array.Width]model.Memory
		for j := range m.values {
			rates = append(rates, p.Each(func(i int) float64 {
				if j == 0 { // One call gives the rates of all the variables.
					queried := k.asked[i] == 1
					all[i] = policy.Rates(k.stateOf(i), k.Margin[i], queried, queried && k.Signed[i] < 0)
				}
				return all[i][j]
			}))
		}
	}
	// Every rate reads the variables from before the sample, so all are scaled before any is added.
	for j, rate := range rates {
		rates[j] = p.Apply(array.Mul, rate, array.Constant(1/k.d))
	}
	for j, step := range rates {
		p.Update(array.Add, &m.values[j], step)
		p.Update(array.Max, &m.peak, p.Apply(array.Abs, &m.values[j]))
	}
}

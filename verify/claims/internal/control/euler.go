package control

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/num/quasinewton"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory"
	"github.com/margincheck/margincheck/theory/control"
	"github.com/margincheck/margincheck/verify/claims/internal/claim"
)

// eulerNode is one time of the authors' scheme: forward Euler on (m, q), with the
// trapezoid rule for the cost.
type eulerNode struct {
	block  int
	inputs [3]float64  // m, q and the threshold
	change model.Point // up to the next node
	dt     float64
	weight float64 // in the trapezoid rule
}

type eulerRun struct {
	nodes []eulerNode
	cost  float64
}

func eulerChange(p model.Problem, n eulerNode) model.Point {
	m, q := n.inputs[0], n.inputs[1]
	p.Policy = model.Inner{K: n.inputs[2]}
	rate := claim.Must(theory.Drift(p, model.State{Norm2: q, Overlap: m, Perp: math.Sqrt(q - m*m)}))
	return model.Point{Overlap: n.dt * rate.Overlap, Norm2: n.dt * rate.Norm2, Cost: n.weight * rate.Cost}
}

// euler runs an inner schedule of equal blocks.
func euler(task control.Task, s model.Schedule, steps int) (run eulerRun) {
	m, q, dt := task.Problem.M0, task.Problem.Q0, task.Horizon/float64(steps)
	for k := range steps + 1 {
		n := eulerNode{block: min(k, steps-1) * len(s.Blocks) / steps, dt: dt, weight: dt}
		if k == 0 || k == steps {
			n.weight /= 2
		}
		n.inputs = [3]float64{m, q, s.Blocks[n.block].Hi}
		n.change = eulerChange(task.Problem, n)
		m, q = m+n.change.Overlap, q+n.change.Norm2
		run.nodes = append(run.nodes, n)
		run.cost += n.change.Cost
	}
	return run
}

// eulerGradient returns the derivative of the cost in each block's threshold: the
// adjoint of the steps, each of which is differenced.
func eulerGradient(p model.Problem, run eulerRun, blocks int) []float64 {
	const shift = 1e-7
	gradient := make([]float64, blocks)
	var byM, byQ float64
	for _, n := range slices.Backward(run.nodes) {
		var by [3]float64
		for i := range by {
			moved := n
			moved.inputs[i] += shift
			c := eulerChange(p, moved)
			by[i] = (c.Cost - n.change.Cost + byM*(c.Overlap-n.change.Overlap) + byQ*(c.Norm2-n.change.Norm2)) / shift
		}
		byM, byQ = byM+by[0], byQ+by[1]
		gradient[n.block] += by[2]
	}
	return gradient
}

// retuned returns the schedule near this one whose Euler steps cost least. Each
// threshold may move by a factor from ½ to 1½.
func (t trial) retuned(task control.Task, start model.Schedule, steps int) model.Schedule {
	decode := func(x []float64) model.Schedule {
		blocks := slices.Clone(start.Blocks)
		for k := range blocks {
			blocks[k].Hi *= 0.5 + x[k]
		}
		return model.Schedule{Blocks: blocks}
	}
	result, err := quasinewton.Minimize(func(x, gradient []float64) (float64, error) {
		run := euler(task, decode(x), steps)
		for k, by := range eulerGradient(task.Problem, run, len(x)) {
			gradient[k] = by * start.Blocks[k].Hi
		}
		return run.cost, t.Ctx.Err()
	}, slices.Repeat([]float64{0.5}, len(start.Blocks)), quasinewton.Settings{Tolerance: 1e-8, MaxSteps: 100})
	return decode(claim.Must(result, err).X)
}

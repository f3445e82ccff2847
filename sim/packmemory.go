package sim

import (
	"slices"

	"github.com/margincheck/margincheck/internal/num/array"
	"github.com/margincheck/margincheck/internal/policy/formula"
	"github.com/margincheck/margincheck/model"
)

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
				if queried := k.asked[i] == 1; j == 0 {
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

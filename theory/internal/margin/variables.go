package margin

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
)

// Variables places the variables of a policy with slow memory among the coordinates of an ODE.
type Variables struct {
	First, Len int // they are y[First : First+Len]

	policy model.Remembering
	start  model.Memory
	gross  model.Memory // the mean absolute value of each rate, in the last drift
}

func newVariables(policy model.Policy, first int) Variables {
	v := Variables{First: first, Len: len(model.Variables(policy))}
	if v.Len > 0 {
		v.policy, v.start = policy.(model.Remembering), *model.StartMemory(policy)
	}
	return v
}

// AppendStart appends the values at t = 0.
func (v *Variables) AppendStart(y []float64) []float64 { return append(y, v.start[:v.Len]...) }

// Memory returns a copy of the values in y, or nil if there are none.
func (v *Variables) Memory(y []float64) *model.Memory {
	if v.Len == 0 {
		return nil
	}
	memory := new(model.Memory)
	copy(memory[:v.Len], y[v.First:])
	return memory
}

// check reports a variable that has overflowed.
func (v *Variables) check(s model.State) error {
	if v.Len == 0 {
		return nil
	}
	return model.CheckMemory(v.policy, s)
}

// scale returns the size against which a change of variable j counts. That is its own size, so that a
// threshold keeps its digits as it shrinks, unless it passes through 0 or is far below its start.
func (v *Variables) scale(j int, y []float64) float64 {
	scale := math.Abs(y[v.First+j]) + 1e-3*v.gross[j] + 1e-12*math.Abs(v.start[j])
	if scale == 0 {
		return 1e-3
	}
	return max(scale, 1e-90)
}

// SetTolerances treats a variable that starts at 0 as a count, whose tolerance is absolute below few.
func (v *Variables) SetTolerances(dst, y []float64, tol, few float64) {
	for j := range v.Len {
		dst[v.First+j] = tol * (v.scale(j, y) + few*numeric.Indicator(v.start[j] == 0))
	}
}

// Displace moves each variable by that share of its scale.
func (v *Variables) Displace(y []float64, shares model.Memory) {
	for j := range v.Len {
		y[v.First+j] += shares[j] * max(v.scale(j, y), numeric.Indicator(v.start[j] == 0))
	}
}

// Hubs makes the variables the last hubs of a Jacobian at y. Their finite differences move these values.
func (v *Variables) Hubs(dst *ode.Jacobian, y, values []float64, shift float64) (hubs []Hub) {
	rows, columns := dst.Rows[len(dst.Rows)-v.Len:], dst.Columns[len(dst.Columns)-v.Len:]
	for j, row := range rows {
		row[v.First+j] = 1
		hubs = append(hubs, Hub{&values[j], shift * v.scale(j, y), columns[j]})
	}
	return hubs
}

// SetGradient sets that of a count, the cost or a variable. The coordinate Q is at that index, and M follows it.
func (v *Variables) SetGradient(dst []float64, q model.Quantity, queries int, delta float64) {
	switch q {
	case model.Queries:
		dst[queries] = 1
	case model.Mistakes:
		dst[queries+1] = 1
	case model.Cost:
		dst[queries], dst[queries+1] = delta, 1
	default:
		dst[v.First+int(q-model.VariableQuantity(0))] = 1
	}
}

// RateMoments describes the variables' rates over the samples with one |ω| and one outcome.
type RateMoments struct {
	Mean, size model.Memory // size is the mean absolute value

	// At ω and at −ω:
	shares [2]float64 // of those samples
	rates  [2]model.Memory
}

// SetRates sets the moments for an outcome, at the margin of the last [Averager.Chance].
// A rate may be odd in the margin, so each sign counts by its chance of that outcome.
func (av *Averager) SetRates(dst *RateMoments, queried, wrong bool) {
	v, s, probs := &av.Variables, av.state, av.probs
	*dst = RateMoments{}
	if !queried {
		probs = [2]float64{1 - probs[0], 1 - probs[1]}
	}
	for side, margin := range [...]float64{av.omega, -av.omega} {
		if !(probs[side] > 0) {
			continue
		}
		share := probs[side] / (probs[0] + probs[1])
		dst.shares[side], dst.rates[side] = share, v.policy.Rates(s, margin, queried, wrong)
		for j, rate := range dst.rates[side][:v.Len] {
			if !numeric.Finite(rate) {
				s.T = ShownTime(s.T)
				av.Fail(model.RatesError(v.policy, s, margin, queried, wrong))
				return
			}
			dst.Mean[j] += share * rate
			dst.size[j] += share * math.Abs(rate)
		}
	}
	for j, mean := range dst.Mean[:v.Len] {
		if math.Abs(mean) < 1e-14*dst.size[j] { // An odd rate, up to rounding.
			dst.Mean[j] = 0
		}
	}
}

// AddProducts adds, with a weight, the mean product of each two rates.
func (v *Variables) AddProducts(out numeric.Triangle, weight float64, m *RateMoments) {
	for side, share := range m.shares {
		rates := m.rates[side][:v.Len]
		for j, rate := range rates {
			floats.AddScaled(out.Row(j), weight*share*rate, rates[:j+1])
		}
	}
}

// AddTerms adds, with a weight, the terms of the variables' drift: every mean, and then every size.
func (v *Variables) AddTerms(out []float64, weight float64, m *RateMoments) {
	for j := range v.Len {
		out[j] += weight * m.Mean[j]
		out[v.Len+j] += weight * m.size[j]
	}
}

// SetDrift sets the variables' part of dy from the integrals of those terms.
func (v *Variables) SetDrift(dy, sum []float64) {
	copy(dy[v.First:], sum[:v.Len])
	copy(v.gross[:], sum[v.Len:])
}

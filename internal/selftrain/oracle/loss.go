package oracle

import (
	"math"
	"slices"
	"strings"
)

// Objective is one method's scalar loss along a run. Call Observe on each batch in turn.
type Objective struct {
	Method                                   string // as the command names it
	Points, Source                           [][]float64
	Lambda, Beta, GCEPower, ELRWeight, Decay float64
	Neighbours                               int

	histories map[int]history
	means     []float64
	affinity  [][]float64
	batch     []int
}

func softmax(w [][]float64, x []float64) []float64 {
	p := make([]float64, len(w))
	var sum float64
	for k, row := range w {
		p[k] = math.Exp(dot(row, x))
		sum += p[k]
	}
	for k := range p {
		p[k] /= sum
	}
	return p
}

func dot(u, v []float64) (sum float64) {
	for i := range u {
		sum += u[i] * v[i]
	}
	return sum
}

// Observe records the predictions of w on a batch, which fixes the targets of [Objective.Loss].
func (o *Objective) Observe(w [][]float64, batch []int) {
	if o.histories == nil {
		o.histories, o.affinity = map[int]history{}, affinities(Neighbours(o.Points, o.Neighbours))
	}
	var sum float64
	for _, i := range batch {
		sum += slices.Max(softmax(w, o.Points[i]))
	}
	o.batch, o.means = batch, append(o.means, sum/float64(len(batch)))
	delta := Threshold(o.Beta, o.means)
	for _, i := range batch {
		p := softmax(w, o.Points[i])
		o.histories[i] = append(o.histories[i], visit{p, o.Method == "uvte" || slices.Max(p) > delta})
	}
}

// Loss returns the loss of any weights on the last batch, with the weight decay as a penalty.
func (o *Objective) Loss(w [][]float64) (loss float64) {
	size, mean := float64(len(o.batch)), make([]float64, len(w))
	for _, i := range o.batch {
		p := softmax(w, o.Points[i])
		loss += o.pointLoss(i, p) / size
		for k := range p {
			mean[k] += p[k] / size
		}
	}
	for k, row := range w {
		loss += o.Decay / 2 * dot(row, row)
		if strings.HasPrefix(o.Method, "nrc") {
			loss += mean[k] * math.Log(mean[k])
		}
	}
	return loss
}

// pointLoss is NaN for a method that it does not know.
func (o *Objective) pointLoss(i int, p []float64) float64 {
	h := o.histories[i]
	var crossEntropy, agreement, memory float64
	for k := range p {
		t := o.target(i, k)
		crossEntropy -= t * math.Log(p[k])
		agreement += t * p[k]
		memory += h.average(k) * p[k]
	}
	switch o.Method {
	case "vanilla", "uvte", "ancon", "ancon-counts":
		return crossEntropy
	case "elr":
		return crossEntropy + o.ELRWeight*math.Log(1-memory)
	case "gce", "gce-ancon", "gce-ancon-counts":
		return (1 - math.Pow(agreement, o.GCEPower)) / o.GCEPower
	case "nrc", "nrc-ancon", "nrc-ancon-counts":
		return -agreement
	}
	return math.NaN()
}

// target returns the weight that point i puts on class k.
func (o *Objective) target(i, k int) float64 {
	h := o.histories[i]
	mix := func(own, anchor float64) float64 { return own + o.Lambda*(anchor-own) }
	earlier, _ := h[:len(h)-1].votes(k)
	switch o.Method {
	case "uvte", "ancon", "gce-ancon":
		return mix(h.pseudo(k), h.ensemble(k))
	case "ancon-counts", "gce-ancon-counts":
		return mix(h.pseudo(k), earlier)
	case "nrc", "nrc-ancon", "nrc-ancon-counts":
		var sum float64
		for j, a := range o.affinity[i] {
			s := o.banked(j)[k]
			switch o.Method {
			case "nrc-ancon":
				s = mix(s, h.ensemble(k))
			case "nrc-ancon-counts":
				s = math.Max(0.0001, math.Min(0.9999, mix(s, earlier)))
			}
			sum += a * s
		}
		return sum
	}
	return h.pseudo(k)
}

// banked returns the latest prediction for point j.
func (o *Objective) banked(j int) []float64 {
	if h := o.histories[j]; h != nil {
		return h.last().p
	}
	return softmax(o.Source, o.Points[j])
}

// Slope returns the central difference, of step h, of the loss along one weight.
func (o *Objective) Slope(w [][]float64, row, column int, h float64) float64 {
	at := func(offset float64) float64 {
		moved := slices.Clone(w)
		moved[row] = slices.Clone(w[row])
		moved[row][column] += offset
		return o.Loss(moved)
	}
	return (at(h) - at(-h)) / (2 * h)
}

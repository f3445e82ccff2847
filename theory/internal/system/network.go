package system

import (
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/network"
)

// Layered is the system of a two-layer student.
type Layered interface {
	// Network returns the student at y, with its order parameters as its start.
	Network(y []float64) model.Network
}

// replicatedNetwork makes the equations of a network [Replicated].
type replicatedNetwork struct{ *network.Equations }

func newNetwork(p model.Problem) (System, error) {
	if err := p.Only("the ODE of a network", network.Covered); err != nil {
		return nil, err
	}
	equations, err := network.New(p)
	return replicatedNetwork{equations}, err
}

func (n replicatedNetwork) Replicas() (replicas []System) {
	for _, replica := range n.Equations.Replicas() {
		replicas = append(replicas, replica)
	}
	return replicas
}

package main

import (
	"slices"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// networkFlags describe a two-layer student.
type networkFlags struct {
	command           *command
	units             int
	readout           []float64
	activation, start string
}

// addUnitFlags adds the flags that describe the units of a network.
func addUnitFlags(c *command) *networkFlags {
	f := &networkFlags{command: c, units: 2, activation: string(model.GeLU)}
	addFlag(c, "units", oneTo(model.MaxUnits), &f.units, "number K of hidden units of a two-layer network")
	addFlag(c, "readout", listOf(number), &f.readout,
		"fixed output weights A1,A2,… of a two-layer network's units, which also set K (default all 1)")
	addFlag(c, "activation", word, &f.activation, "activation of a two-layer network: gelu, relu, erf, tanh or linear")
	return f
}

// addNetworkFlags lets a network take the place of the linear student, if any of its flags is given.
func (f *problemFlags) addNetworkFlags(c *command) {
	f.network = addUnitFlags(c)
	f.network.start = "ramp"
	addFlag(c, "start", oneOf("ramp", "identity"), &f.network.start,
		"squared norms of a two-layer network's units at t = 0: ramp for 2j/(K + 1) at unit j, or identity for all 1")
}

// optional returns the network, or nil if the user asked for none.
func (f *networkFlags) optional() (*model.Network, error) {
	if f == nil {
		return nil, nil
	}
	names := []string{"units", "readout", "activation", "start"}
	if !slices.ContainsFunc(names, f.command.given) {
		f.command.omit(names...)
		return nil, nil
	}
	err := f.command.refuse("belongs to a linear student; give a network its start with --start", "m0", "q0")
	if err != nil {
		return nil, err
	}
	n, err := f.resolve()
	return &n, err
}

func (f *networkFlags) resolve() (model.Network, error) {
	if f.readout == nil {
		f.readout = slices.Repeat([]float64{1}, f.units)
	} else if f.command.given("units") && f.units != len(f.readout) {
		weights := view.Plural(len(f.readout), "weight")
		return model.Network{}, fail.Param("units", f.units, "does not match the %s of --readout", weights)
	}
	f.units = len(f.readout)
	n := model.Network{Readout: f.readout, Activation: model.Activation(f.activation)}
	if err := n.Validate(); err != nil || f.start != "identity" {
		return n, err
	}
	for k := range f.units {
		n.Gram = append(n.Gram, make([]float64, f.units))
		n.Gram[k][k] = 1
	}
	return n, nil
}

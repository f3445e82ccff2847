package model

import (
	"fmt"
	"strings"
)

// Feature is a set of ways in which a problem departs from the paper's setting.
type Feature uint

// The features.
const (
	Flips        Feature = 1 << iota // Noise.Flip > 0
	Probit                           // Noise.Sigma > 0
	VaryingRate                      // a Rate
	Decaying                         // Decay > 0
	StatefulRule                     // a [Stateful] rule
	Anisotropic                      // a Spectrum
	Mixed                            // a Mixture
	SlowMemory                       // a [Remembering] policy with variables
	TwoLayer                         // a Network
)

var featureNames = [...]string{
	"flipped labels", "probit noise", "a rate schedule", "weight decay", "a rule that reads the state",
	"a spectrum", "a mixture", "a policy with variables", "a two-layer network",
}

// String lists the features in words.
func (f Feature) String() string {
	var names []string
	for i, name := range featureNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Features returns those that the problem has: 0 in the paper's setting.
func (p Problem) Features() (f Feature) {
	_, stateful := p.Rule.(Stateful)
	for i, has := range [len(featureNames)]bool{
		p.Noise.Flip != 0, p.Noise.Sigma != 0, p.Rate != nil, p.Decay != 0, stateful,
		p.Spectrum != nil, p.Mixture != nil, len(Variables(p.Policy)) > 0, p.Network != nil,
	} {
		if has {
			f |= 1 << i
		}
	}
	return f
}

// Only returns an [ErrNoAnswer] that names the method, if the problem has a
// feature beyond the supported ones. Whatever takes a Problem calls it with what
// it implements, so that a new feature is refused and never ignored.
func (p Problem) Only(method string, supported Feature) error {
	if rest := p.Features() &^ supported; rest != 0 {
		return kindError{ErrNoAnswer, fmt.Sprintf("%s does not cover %v", method, rest)}
	}
	return nil
}

package formula

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Constants are the numbers of a problem that a formula may read. One that is
// NaN is not known, and a formula that reads it is refused.
type Constants struct{ Delta, Eta, Horizon float64 }

// subject is what a formula describes, which decides the names that it may read.
type subject struct {
	example   string
	names     []string
	remembers bool // it may have variables with memory
}

var (
	policySubject = subject{"abs(margin) < 1", strings.Fields("t margin q queries m error delta eta T pi"), true}
	gainSubject   = subject{"max(1 - h, 0)", strings.Fields("h t q queries m error delta eta T pi"), false}
	rateSubject   = subject{"eta/(1 + t)", strings.Fields("t eta delta T pi"), false}
)

// rateNames are those that only the rate of a variable may read.
var rateNames = []string{"queried", "wrong", "d"}

// lookUp returns the node of a name that the formula does not declare.
func (s subject) lookUp(name string, c Constants) (*node, error) {
	if !slices.Contains(s.names, name) {
		return nil, s.unknown(name)
	}
	value, isConstant := map[string]float64{"delta": c.Delta, "eta": c.Eta, "T": c.Horizon, "pi": math.Pi}[name]
	switch {
	case name == "h": // A gain's margin takes the place of a policy's.
		return variable("margin"), nil
	case !isConstant:
		return variable(name), nil
	case math.IsNaN(value):
		return nil, fmt.Errorf("%s is not known here; write its value", name)
	}
	return constant(value), nil
}

func (s subject) unknown(name string) error {
	if name == "margin" && slices.Contains(s.names, "h") {
		return errors.New("a gain reads the margin times the label, which is h; write abs(h) for abs(margin)")
	}
	if form, known := otherNames[name]; known {
		return fmt.Errorf("write %s for %s", form, name)
	}
	last := len(s.names) - 1
	return fmt.Errorf(`unknown name %s; use %s or %s, or end the formula with "; %[1]s = VALUE", `+
		`or with "; %[1]s = LO..HI" to tune it`, name, strings.Join(s.names[:last], ", "), s.names[last])
}

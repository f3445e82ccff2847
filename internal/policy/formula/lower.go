package formula

import (
	"math"

	"github.com/margincheck/margincheck/model"
)

const sizeKey = "(abs margin)"

// Lowered returns the built-in policy that does the same, since the ODE and the event
// engine need no search for those, or else p itself.
func (p *Policy) Lowered() model.Policy {
	builtIn := lower(p.root)
	if builtIn == nil || len(p.variables) > 0 {
		return p
	}
	if checked, ok := builtIn.(interface{ Validate() error }); ok && checked.Validate() != nil {
		return p
	}
	return builtIn
}

func lower(n *node) model.Policy {
	if n.reads == 0 {
		switch n.value {
		case 0:
			return model.None{}
		case 1:
			return model.All{}
		}
		return model.Random{P: n.value}
	}
	if hi, ok := sizeBound(n, true); ok {
		return model.Inner{K: hi}
	}
	if n.op == opChoose && n.args[2].key == "0" {
		for i := range 2 {
			lo, hasLo := sizeBound(n.args[i], false)
			hi, hasHi := sizeBound(n.args[1-i], true)
			if hasLo && hasHi {
				return model.Band{Lo: lo, Hi: hi}
			}
		}
	}
	if n.op == opLess {
		left, right := n.args[0], n.args[1]
		if left.key == sizeKey && right.op == opDiv && right.args[0].reads == 0 && right.args[1].key == "t" {
			return model.KOverT{K: right.args[0].value}
		}
		if right.reads == 0 && (left.key == "(* "+sizeKey+" t)" || left.key == "(* t "+sizeKey+")") {
			return model.KOverT{K: right.value}
		}
	}
	return nil
}

// sizeBound returns c if n is |margin| < c (upper) or |margin| > c (not upper).
func sizeBound(n *node, upper bool) (c float64, ok bool) {
	side, outward := 1, math.Inf(-1)
	if upper {
		side, outward = 0, math.Inf(1)
	}
	switch {
	case n.op == opNot: // x ≤ c is x < the number after c.
		c, ok = sizeBound(n.args[0], !upper)
		return math.Nextafter(c, outward), ok
	case n.op == opLess && n.args[side].key == sizeKey && n.args[1-side].reads == 0:
		return n.args[1-side].value, true
	}
	return 0, false
}

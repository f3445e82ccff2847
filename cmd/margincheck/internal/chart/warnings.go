package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/num/numeric"
)

// Warnings says what the figure cannot show: a character, a formula, or a point that is off a logarithmic axis.
func (f Figure) Warnings() (warnings []string) {
	texts := []string{f.Title}
	for _, p := range f.Panels {
		texts = append(texts, p.Title, p.XLabel, p.YLabel, p.ZLabel)
		for _, s := range p.Series {
			texts = append(texts, s.Name)
		}
		if warning := p.lostPoints(); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	for _, text := range strings.Split(printable(strings.Join(texts, "\n")), "\n") {
		for _, fault := range typeset(text, titleStyle.Font).faults {
			if warning := "in the figure, " + fault; !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

// lostPoints describes the points at or below 0 on a logarithmic axis. A curve without marks that
// starts there, as a count does at t = 0, loses nothing: it enters from the edge of the panel.
func (p Panel) lostPoints() string {
	var lost, total int
	var first string
	for _, s := range p.Series {
		starting := !s.dotted() && s.Z == nil && len(p.visible(s.X, s.Y)) > 0
		for i, y := range s.Y {
			x, z := s.X[i], 1.0
			if s.Z != nil {
				z = s.Z[i]
			}
			if !numeric.Finite(x + y + z) {
				continue
			}
			total++
			switch {
			case p.shows(x, y) && p.showsColor(z):
				starting = false
			case !starting || min(x, y) < 0:
				lost++
				first = cmp.Or(first, fmt.Sprintf("(%.6g, %.6g)", x, y))
			}
		}
	}
	if lost == 0 {
		return ""
	}
	return fmt.Sprintf("the panel of %s against %s leaves out %d of its %d points, the first at %s: "+
		"a logarithmic axis has no place for 0 or less", cmp.Or(p.YLabel, p.Title), p.XLabel, lost, total, first)
}

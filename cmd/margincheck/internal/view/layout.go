package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/internal/fail"
)

// Size is the size of a figure, in points.
type Size struct{ Width, Height float64 }

// Layout holds a user's choices for a figure. The zero value keeps the figure's own.
type Layout struct {
	Panels                []string // names, or numbers from 1
	Size                  Size
	Title, XLabel, YLabel *string
	Legend                []string // new names for the first entries
}

// Apply returns the figure as the user wants it, with its labels as mathematics.
func (l Layout) Apply(f chart.Figure) (_ chart.Figure, err error) {
	if l.Panels != nil {
		if f.Panels, err = choosePanels(f.Panels, l.Panels); err != nil {
			return f, err
		}
		f.Columns = 0
	}
	f.Width, f.Height = l.Size.Width, l.Size.Height
	f.Title = *cmp.Or(l.Title, &f.Title)
	var entries []string
	f.Panels = slices.Clone(f.Panels)
	for i := range f.Panels {
		p := &f.Panels[i]
		if p.YLabel == "" && symbols[p.Title] != "" {
			p.Title, p.YLabel = "", p.Title
		}
		if len(f.Panels) == 1 && l.Title != nil {
			p.Title = ""
		}
		p.Title, p.ZLabel = mathematics(p.Title), mathematics(p.ZLabel)
		p.XLabel = *cmp.Or(l.XLabel, new(mathematics(p.XLabel)))
		p.YLabel = *cmp.Or(l.YLabel, new(mathematics(p.YLabel)))
		p.Series = slices.Clone(p.Series)
		for j, s := range p.Series {
			if s.Name != "" && !slices.Contains(entries, s.Name) {
				entries = append(entries, s.Name)
			}
			if k := slices.Index(entries, s.Name); 0 <= k && k < len(l.Legend) {
				p.Series[j].Name = l.Legend[k]
			}
		}
	}
	if len(l.Legend) > len(entries) {
		return f, fail.Param("plot-legend", strconv.Quote(l.Legend[len(entries)]),
			"the legend has no entry left for it; its entries are %q", entries)
	}
	return f, nil
}

// choosePanels takes, for each name, the panels with that title or label, or else those whose title starts with it.
func choosePanels(panels []chart.Panel, names []string) (chosen []chart.Panel, _ error) {
	for _, name := range names {
		name = strings.TrimSpace(name)
		number, _ := strconv.Atoi(name)
		var named, begun []chart.Panel
		var known []string
		for i, p := range panels {
			switch {
			case i+1 == number || strings.EqualFold(p.Title, name) || strings.EqualFold(p.YLabel, name):
				named = append(named, p)
			case strings.HasPrefix(strings.ToLower(p.Title), strings.ToLower(name)):
				begun = append(begun, p)
			}
			known = append(known, fmt.Sprintf("%d (%s)", i+1, cmp.Or(p.Title, p.YLabel)))
		}
		if named == nil {
			named = begun
		}
		if named == nil || name == "" {
			return nil, fail.Param("plot-panel", strconv.Quote(name), "the panels are %s", strings.Join(known, ", "))
		}
		chosen = append(chosen, named...)
	}
	return chosen, nil
}

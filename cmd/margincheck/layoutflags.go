package main

import (
	"errors"
	"regexp"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
)

var layoutFlags = []string{"plot-panel", "plot-size", "plot-title", "plot-xlabel", "plot-ylabel", "plot-legend"}

// addLayoutFlags adds those that fit a figure to a paper.
func (c *command) addLayoutFlags() {
	l := &c.layout
	addFlag(c, "plot-panel", listOf(word), &l.Panels, "draw only these panels, by name or by number from 1")
	addFlag(c, "plot-size", pageSize, &l.Size, "size of the figure, as 3.3x2.5in or 8x6cm")
	addFlag(c, "plot-title", optionalWord, &l.Title,
		"title of the figure, with any mathematics as $...$; '' for none")
	addFlag(c, "plot-xlabel", optionalWord, &l.XLabel, "label of the horizontal axes")
	addFlag(c, "plot-ylabel", optionalWord, &l.YLabel, "label of the vertical axes")
	c.Flags().StringArrayVar(&l.Legend, "plot-legend", nil,
		"new `text` for the next entry of the legend; repeat it for more, and give '' to drop one")
}

var (
	// optionalWord tells an empty text from none given.
	optionalWord = kind[*string]{"text", func(text string) (*string, error) { return &text, nil }, unreported[*string]}
	pageSize     = kind[view.Size]{"size", parseSize, unreported[view.Size]}
)

// unreported is the value of a flag that has no default, and is not among the params.
func unreported[T any](T) report.Value { return report.Text("") }

func parseSize(text string) (view.Size, error) {
	const inch = 72
	units := map[string]float64{"in": inch, "cm": inch / 2.54, "mm": inch / 25.4, "pt": 1}
	text = strings.ToLower(strings.TrimSpace(text))
	parts := regexp.MustCompile(`^(.+)[x×](.+)(in|cm|mm|pt)$`).FindStringSubmatch(text)
	if parts != nil {
		// A side that is no number is 0, and out of range.
		width, _ := parseNumber(strings.TrimSuffix(parts[1], parts[3]))
		height, _ := parseNumber(parts[2])
		s := view.Size{Width: width * units[parts[3]], Height: height * units[parts[3]]}
		if min(s.Width, s.Height) >= inch && max(s.Width, s.Height) <= 20*inch {
			return s, nil
		}
	}
	return view.Size{}, errors.New("must be WIDTHxHEIGHT and a unit (in, cm, mm or pt), " +
		"such as 3.3x2.5in, with each side from 1 to 20 inches")
}

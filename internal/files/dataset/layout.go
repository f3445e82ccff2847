package dataset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

const noLabel = -1

// A layout says what the columns of a table or an array are for.
type layout struct {
	names         []string // nil if there is no header
	label         int
	labelChosen   bool // by an option, and not by its name
	ignored, kept []bool
}

// A finder returns the column that a user gave for a parameter.
type finder func(param, ref string) (int, error)

// layout applies the options to a file of this many columns, of which some may be an index and the rest are data.
func (o Options) layout(names []string, width, data int, find finder) (l layout, err error) {
	l = layout{names: names, label: noLabel, ignored: make([]bool, width), kept: make([]bool, width)}
	if o.Like != nil {
		return o.layoutLike(o.Like.layout, l, data, find)
	}
	if l.ignored, err = chosenColumns("ignore", o.Ignore, width, find); err != nil {
		return l, err
	}
	if l.kept, err = chosenColumns("keep", o.Keep, width, find); err != nil {
		return l, err
	}
	for col := range width {
		if l.kept[col] && l.ignored[col] {
			return l, fail.Param("keep", strings.Join(o.Keep, ","), "column %d is also among those ignored", col+1)
		}
	}
	if o.Label == "" {
		return l, nil
	}
	l.labelChosen = true
	if l.label, err = find("label", o.Label); err == nil && l.ignored[l.label] {
		err = fail.Param("label", o.Label, "this column is also among those ignored")
	}
	return l, err
}

// layoutLike fills in l from the layout of the file that it must match. Columns correspond by name if both have
// names. Otherwise the width tells whether the file has the other's columns, those but the label, or its features.
func (o Options) layoutLike(like, l layout, data int, find finder) (_ layout, err error) {
	width, byName := len(l.ignored), l.names != nil && like.names != nil
	for from := range like.ignored {
		to := -1
		switch lacksLabel := like.label != noLabel && width == len(like.ignored)-1; {
		case byName:
			to = indexOfName(l.names, like.names[from])
		case width == len(like.ignored), lacksLabel && from < like.label:
			to = from
		case lacksLabel && from > like.label:
			to = from - 1
		}
		if to < 0 {
			continue
		}
		l.ignored[to], l.kept[to] = like.ignored[from], like.kept[from]
		if from == like.label && like.labelChosen {
			l.label = to
		}
	}
	if o.Ignore == nil {
		return l, nil
	}
	// The file's own list takes the place of the other's, unless the file has no column to spare.
	needsLabel := o.Task != Unlabelled && o.LabelFile == ""
	clear(l.ignored)
	if data > o.Like.Features && !(needsLabel && data == o.Like.Features+1) {
		l.ignored, err = chosenColumns("ignore", o.Ignore, width, find)
	}
	if !byName {
		l.label = noLabel
		if like.labelChosen && like.label < width && data-countTrue(l.ignored) > o.Like.Features {
			l.label = like.label
		}
	}
	return l, err
}

// indexOfName prefers the exact spelling, since x and X may be two columns.
func indexOfName(names []string, name string) int {
	if col := slices.Index(names, name); col >= 0 {
		return col
	}
	return slices.IndexFunc(names, func(other string) bool { return table.FoldName(other) == table.FoldName(name) })
}

func countTrue(list []bool) (n int) {
	for _, b := range list {
		if b {
			n++
		}
	}
	return n
}

// chosenColumns resolves names, numbers and ranges such as 3-7.
func chosenColumns(param string, refs []string, width int, find finder) ([]bool, error) {
	chosen := make([]bool, width)
	for _, ref := range refs {
		col, err := find(param, ref)
		if err == nil {
			chosen[col] = true
			continue
		}
		from, to, _ := strings.Cut(strings.TrimSpace(ref), "-")
		first, err1 := strconv.Atoi(from)
		last, err2 := strconv.Atoi(to)
		if err1 != nil || err2 != nil {
			return nil, err
		}
		if first < 1 || first > last || last > width {
			return nil, fail.Param(param, ref, "a range must rise, within columns 1 to %d", width)
		}
		for col := first - 1; col < last; col++ {
			chosen[col] = true
		}
	}
	return chosen, nil
}

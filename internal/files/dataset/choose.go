package dataset

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
	"github.com/margincheck/margincheck/internal/num/rng"
)

// MaxClasses is the limit on classes. Past it, the labels are likely a measurement.
const MaxClasses = 1000

func (d *Data) note(n int, what string) {
	if n > 0 {
		d.Notes = append(d.Notes, fmt.Errorf("%s: %d", what, n))
	}
}

// choose returns the rows of the source to keep, and sets their classes.
func (d *Data) choose(path string, s *source, opts Options) ([]int, error) {
	rows := make([]int, s.rows)
	for i := range rows {
		rows[i] = i
	}
	var classOf func(row int) int
	if opts.Task != Unlabelled {
		rank, err := d.chooseClasses(path, *s.labels, opts)
		if err != nil {
			return nil, err
		}
		classOf = func(row int) int { return rank[s.labels.Class[row]] }
		rows = slices.DeleteFunc(rows, func(row int) bool { return classOf(row) < 0 })
	}
	if opts.Missing == dropRow && s.format != "images" {
		complete, err := s.completeRows(rows)
		if err != nil {
			return nil, err
		}
		d.note(len(rows)-len(complete), "rows dropped for a missing value")
		rows = complete
		if len(rows) == 0 {
			err := fail.Invalid("%s: every row has a missing value", path)
			return nil, fail.Suggest(err, "", "ignore", "missing mean")
		}
	}
	if classOf == nil {
		return rows, nil
	}
	for _, row := range rows {
		d.Class = append(d.Class, classOf(row))
	}
	if c := slices.Index(d.Counts(), 0); c >= 0 {
		err := fail.Invalid("%s: no complete row has the class %s", path, table.Quote(d.ClassNames[c]))
		return nil, fail.Suggest(err, "", "ignore", "missing mean")
	}
	if opts.Balance {
		rows = d.balance(rows, opts.Seed)
	}
	return rows, nil
}

// chooseClasses sets the names of the classes, and returns the new index of
// each class of the file, or −1.
func (d *Data) chooseClasses(path string, labels table.Labels, opts Options) ([]int, error) {
	rank, chosen := slices.Repeat([]int{-1}, len(labels.Names)), strings.Join(opts.Classes, ",")
	merged := ""
	for _, note := range labels.Notes {
		d.Notes = append(d.Notes, fail.Suggest(errors.New(note), "to choose both spellings as classes", "classes"))
		merged = "; " + labels.Notes[0]
	}
	for i, name := range opts.Classes {
		c := table.FindClass(labels.Names, name)
		if c < 0 {
			return nil, fail.Param("classes", chosen, "%s has no class %s; it has %s",
				path, table.Quote(name), table.List(labels.Names))
		}
		if rank[c] >= 0 {
			return nil, fail.Param("classes", chosen, "names one class twice")
		}
		rank[c], d.ClassNames = i, append(d.ClassNames, labels.Names[c])
	}
	switch k, list := len(labels.Names), table.List(labels.Names); {
	case len(opts.Classes) > 0:
		return rank, nil
	case k < 2:
		return nil, fail.Invalid("%s: every row has the label %s, and two classes are needed%s", path, list, merged)
	case k > MaxClasses:
		err := fail.Invalid("%s: %d different labels are more than the limit of %d classes", path, k, MaxClasses)
		return nil, fail.Suggest(err, "", "label", "classes")
	case k > 2 && opts.Task == Binary:
		err := fail.Invalid("%s: %d classes (%s)%s%s", path, k, list, rarestClass(labels), merged)
		return nil, fail.Suggest(err, "to choose two", "classes A,B")
	}
	for c := range rank {
		rank[c] = c
	}
	d.ClassNames = labels.Names
	return rank, nil
}

// rarestClass says where the rarest class is, since it may be a typing error.
func rarestClass(labels table.Labels) string {
	if labels.FirstLine[0] == 0 {
		return ""
	}
	counts := (&Data{Class: labels.Class, ClassNames: labels.Names}).Counts()
	c := slices.Index(counts, slices.Min(counts))
	return fmt.Sprintf(", the rarest being %s, first on line %d", table.Quote(labels.Names[c]), labels.FirstLine[c])
}

func (s *source) completeRows(rows []int) ([]int, error) {
	var complete []int
	x := make([]float64, s.features)
	for _, row := range rows {
		clear(x)
		if err := s.read(row, x); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(x, math.IsNaN) {
			complete = append(complete, row)
		}
	}
	return complete, nil
}

// balance keeps a uniform sample of each class, as large as the rarest class,
// by selection sampling, which preserves the order of rows.
func (d *Data) balance(rows []int, seed uint64) []int {
	left := d.Counts()
	wanted := slices.Repeat([]int{slices.Min(left)}, len(left))
	r := rand.New(rng.New(seed, rng.Key("balance")))
	n := 0
	for i, c := range d.Class {
		if r.IntN(left[c]) < wanted[c] {
			rows[n], d.Class[n] = rows[i], c
			n++
			wanted[c]--
		}
		left[c]--
	}
	d.note(len(rows)-n, "rows left out to balance the classes")
	d.Class = d.Class[:n]
	return rows[:n]
}

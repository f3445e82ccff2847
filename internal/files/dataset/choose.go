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

// maxClasses is the limit on classes. Past it, the labels are likely a measurement.
const maxClasses = 1000

// chooseRows decides which rows of the file to keep, and sets their classes.
func (s *source) chooseRows() error {
	rank, err := s.chooseClasses()
	if err != nil {
		return err
	}
	x := make([]float64, s.Features)
	for row := range s.Rows {
		if rank != nil && rank[s.labels.Class[row]] < 0 {
			continue
		}
		if s.opts.Missing == dropRow && s.Format != "images" {
			clear(x)
			if err := s.read(row, x); err != nil {
				return err
			}
			if slices.ContainsFunc(x, math.IsNaN) {
				s.Dropped++
				continue
			}
		}
		s.rows = append(s.rows, row)
		if rank != nil {
			s.Class = append(s.Class, rank[s.labels.Class[row]])
		}
	}
	s.noteCount("rows dropped for a missing value", s.Dropped)
	switch empty := slices.Index(s.Counts(), 0); {
	case s.rows == nil && s.Dropped == 0:
		return fail.Invalid("%s: no row is in one of the chosen classes", s.path)
	case s.rows == nil:
		err := fail.Invalid("%s: every row has a missing value", s.path)
		return fail.Suggest(err, "", "ignore", "missing mean")
	case s.opts.Like != nil:
		s.noteCount("rows outside the chosen classes, which are not scored", s.Rows-s.Dropped-len(s.rows))
	case empty >= 0:
		err := fail.Invalid("%s: no complete row has the class %s", s.path, table.Quote(s.ClassNames[empty]))
		return fail.Suggest(err, "", "ignore", "missing mean")
	case s.opts.Balance:
		s.balance()
	}
	return nil
}

// chooseClasses sets the names of the classes, and returns the new index of
// each class of the file, or −1. It returns nil if the task needs no labels.
func (s *source) chooseClasses() (rank []int, _ error) {
	labels, merged := s.labels, ""
	for _, note := range labels.Notes {
		s.Notes = append(s.Notes, fail.Suggest(errors.New(note), "to choose both spellings as classes", "classes"))
		merged = "; " + labels.Notes[0]
	}
	switch k, list := len(labels.Names), table.List(labels.Names); {
	case s.opts.Task == Unlabelled:
		return nil, nil
	case s.opts.Like != nil:
		return s.matchClasses(labels.Names)
	case len(s.opts.Classes) > 0:
		return s.namedClasses(labels.Names)
	case k < 2:
		return nil, fail.Invalid("%s: every row has the label %s, and two classes are needed%s", s.path, list, merged)
	case k > maxClasses:
		err := fail.Invalid("%s: %d different labels are more than the limit of %d classes", s.path, k, maxClasses)
		return nil, fail.Suggest(err, "", "label", "classes")
	case k > 2 && s.opts.Task == Binary:
		err := fail.Invalid("%s: %d classes (%s)%s%s", s.path, k, list, rarestClass(labels), merged)
		return nil, fail.Suggest(err, "to choose two", "classes A,B")
	}
	for c := range labels.Names {
		rank = append(rank, c)
	}
	s.ClassNames = labels.Names
	return rank, nil
}

// namedClasses ranks the file's classes as the options list them.
func (s *source) namedClasses(names []string) ([]int, error) {
	rank, chosen := slices.Repeat([]int{-1}, len(names)), strings.Join(s.opts.Classes, ",")
	for i, name := range s.opts.Classes {
		c := table.FindClass(names, name)
		if c < 0 {
			return nil, fail.Param("classes", chosen, "%s has no class %s; it has %s",
				s.path, table.Quote(name), table.List(names))
		}
		if rank[c] >= 0 {
			return nil, fail.Param("classes", chosen, "names one class twice")
		}
		rank[c], s.ClassNames = i, append(s.ClassNames, names[c])
	}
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

// balance keeps a uniform sample of each class, as large as the rarest class,
// by selection sampling, which preserves the order of rows.
func (s *source) balance() {
	left := s.Counts()
	wanted := slices.Repeat([]int{slices.Min(left)}, len(left))
	r := rand.New(rng.New(s.opts.Seed, rng.Key("balance")))
	var rows, classes []int
	for i, c := range s.Class {
		if r.IntN(left[c]) < wanted[c] {
			rows, classes = append(rows, s.rows[i]), append(classes, c)
			wanted[c]--
		}
		left[c]--
	}
	s.noteCount("rows left out to balance the classes", len(s.rows)-len(rows))
	s.rows, s.Class = rows, classes
}

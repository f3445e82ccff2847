package table

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Labels gives each row a class.
//
// Spellings of one number (1, +1, 1.0, true) are one class, and so are words that differ in Unicode's
// composition of accents or, unless it is matched, in letter case. Single quotes round a label are no part
// of it. Classes are in order: numbers by value, then words by alphabet.
type Labels struct {
	Class []int    // for each row, an index into Names
	Names []string // a number in its shortest form, a word as first spelt
	Notes []string // which words were merged, for the user to see

	FirstLine []int // of each class; 0 if the labels did not come from lines of text
}

// Labels reads a column of labels, none of which may be missing. ARFF always matches their case.
func (t *Table) Labels(col int, matchCase bool) (Labels, error) {
	c := Classifier{MatchCase: matchCase || t.arff, marks: t.marks, arff: t.arff}
	for row := range t.rows {
		if err := c.Add(t.Text(row, col), t.Line(row)); err != nil {
			return Labels{}, t.Errorf(row, col, "%w", err)
		}
	}
	return c.Labels(), nil
}

// DropUnlabelled removes the rows whose label is missing, and returns their number.
func (t *Table) DropUnlabelled(col int) int {
	c, before := Classifier{marks: t.marks, arff: t.arff}, t.Rows()
	t.rows = slices.DeleteFunc(t.rows, func(r row) bool {
		_, err := c.parse(r.cells[col])
		return errors.Is(err, ErrMissing)
	})
	return before - t.Rows()
}

// FindClass returns the index of the name that a label spells, or −1. Case matters only if two names differ in it.
func FindClass(names []string, label string) int {
	matchCase := DifferInCase(names)
	key := func(label string) string {
		s, _ := new(Classifier).parse(strings.TrimSpace(label))
		return classKey(s.name, matchCase)
	}
	wanted := key(label)
	return slices.IndexFunc(names, func(name string) bool { return key(name) == wanted })
}

// DifferInCase reports whether two of the names differ in letter case alone.
func DifferInCase(names []string) bool {
	exact, folded := map[string]bool{}, map[string]bool{}
	for _, name := range names {
		exact[classKey(name, true)] = true
		folded[classKey(name, false)] = true
	}
	return len(folded) < len(exact)
}

// A spelling is one way in which a file writes the label of a class.
type spelling struct {
	name        string
	value       float64 // +∞ for a word, so that words come after numbers
	line, class int
}

// classKey is the same for all the names of one class.
func classKey(name string, matchCase bool) string {
	key := norm.NFC.String(strings.Join(strings.Fields(name), " "))
	if matchCase {
		return key
	}
	return strings.ToLower(key)
}

// A Classifier builds Labels one row at a time. Its zero value is ready.
type Classifier struct {
	MatchCase bool

	marks     marks
	arff      bool
	rows      []*spelling
	spellings []*spelling // in the order in which they first occur
	byText    map[string]*spelling
}

func (c *Classifier) parse(label string) (spelling, error) {
	name := label
	if n := len(label); n > 2 && label[0] == '\'' && label[n-1] == '\'' {
		name = label[1 : n-1]
	}
	marks := c.marks
	marks.point = marks.point || !marks.comma
	v, err := marks.parse(name)
	if err == nil {
		if v == 0 {
			v = 0 // not −0
		}
		return spelling{name: strconv.FormatFloat(v, 'f', -1, 64), value: v}, nil
	}
	// As labels, "none" and the minus of +/- are classes. In ARFF so is NA, and any other mark but its own.
	isWord := strings.EqualFold(name, "none") || name == "-"
	if c.arff {
		isWord = label != "?" && label != "<null>" && label != ""
	}
	if isWord || errors.Is(err, ErrNotNumber) {
		err = nil
	}
	return spelling{name: name, value: math.Inf(1)}, err
}

// Rows returns the number of rows added.
func (c *Classifier) Rows() int { return len(c.rows) }

// Add appends a row, whose line is 0 if it is not from text. A missing label is an [ErrMissing].
func (c *Classifier) Add(label string, line int) error {
	s := c.byText[label]
	if s == nil {
		parsed, err := c.parse(label)
		if err != nil {
			return err
		}
		if c.byText == nil {
			c.byText = map[string]*spelling{}
		}
		s = &spelling{name: parsed.name, value: parsed.value, line: line}
		c.byText[label], c.spellings = s, append(c.spellings, s)
	}
	c.rows = append(c.rows, s)
	return nil
}

// Labels merges the spellings into classes, and puts these in order.
func (c *Classifier) Labels() (l Labels) {
	sorted := slices.SortedStableFunc(slices.Values(c.spellings), func(a, b *spelling) int {
		if a.value != b.value {
			return cmp.Compare(a.value, b.value)
		}
		byAlphabet := cmp.Compare(classKey(a.name, false), classKey(b.name, false))
		return cmp.Or(byAlphabet, cmp.Compare(classKey(a.name, c.MatchCase), classKey(b.name, c.MatchCase)))
	})
	classOf := map[string]int{}
	for _, s := range sorted {
		key := classKey(s.name, c.MatchCase)
		if class, merged := classOf[key]; !merged {
			classOf[key] = len(l.Names)
			l.Names, l.FirstLine = append(l.Names, s.name), append(l.FirstLine, s.line)
		} else if DifferInCase([]string{l.Names[class], s.name}) {
			l.Notes = append(l.Notes, fmt.Sprintf("the label %s is read as %s", Quote(s.name), Quote(l.Names[class])))
		}
		s.class = classOf[key]
	}
	for _, s := range c.rows {
		l.Class = append(l.Class, s.class)
	}
	return l
}

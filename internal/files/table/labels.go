package table

import (
	"cmp"
	"errors"
	"fmt"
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
		class, _ := new(Classifier).parse(strings.TrimSpace(label))
		return class.key(matchCase)
	}
	wanted := key(label)
	return slices.IndexFunc(names, func(name string) bool { return key(name) == wanted })
}

// DifferInCase reports whether two of the names differ in letter case alone.
func DifferInCase(names []string) bool {
	spelling := map[string]string{}
	for _, name := range names {
		c := class{name: name}
		if other, ok := spelling[c.key(false)]; ok && other != c.key(true) {
			return true
		}
		spelling[c.key(false)] = c.key(true)
	}
	return false
}

// A class is one spelling of a label.
type class struct {
	name  string
	word  bool
	value float64
	line  int
}

func (c class) key(matchCase bool) string {
	key := norm.NFC.String(strings.Join(strings.Fields(c.name), " "))
	if matchCase {
		return key
	}
	return strings.ToLower(key)
}

// A Classifier builds Labels one row at a time. Its zero value is ready.
type Classifier struct {
	MatchCase bool

	marks      marks
	arff       bool
	rows       []int // indices into spellings
	spellings  []class
	bySpelling map[string]int
}

func (c *Classifier) parse(label string) (class, error) {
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
		return class{name: strconv.FormatFloat(v, 'f', -1, 64), value: v}, nil
	}
	// As labels, "none" and the minus of +/- are classes. In ARFF so is NA, and any other mark but its own.
	isWord := strings.EqualFold(name, "none") || name == "-"
	if c.arff {
		isWord = label != "?" && label != "<null>" && label != ""
	}
	if isWord || errors.Is(err, ErrNotNumber) {
		err = nil
	}
	return class{name: name, word: true}, err
}

// Rows returns the number of rows added.
func (c *Classifier) Rows() int { return len(c.rows) }

// Add appends a row, whose line is 0 if it is not from text. A missing label is an [ErrMissing].
func (c *Classifier) Add(label string, line int) error {
	index, ok := c.bySpelling[label]
	if !ok {
		class, err := c.parse(label)
		if err != nil {
			return err
		}
		if c.bySpelling == nil {
			c.bySpelling = map[string]int{}
		}
		index, class.line = len(c.spellings), line
		c.bySpelling[label] = index
		c.spellings = append(c.spellings, class)
	}
	c.rows = append(c.rows, index)
	return nil
}

// Labels merges the spellings into classes, and puts these in order.
func (c *Classifier) Labels() Labels {
	sorted := slices.Clone(c.spellings)
	slices.SortStableFunc(sorted, func(a, b class) int {
		switch {
		case a.word && b.word:
			return cmp.Or(cmp.Compare(a.key(false), b.key(false)), cmp.Compare(a.key(c.MatchCase), b.key(c.MatchCase)))
		case a.word:
			return 1
		case b.word:
			return -1
		}
		return cmp.Compare(a.value, b.value)
	})
	var l Labels
	rank := map[string]int{}
	for _, class := range sorted {
		at, merged := rank[class.key(c.MatchCase)]
		if !merged {
			rank[class.key(c.MatchCase)] = len(l.Names)
			l.Names, l.FirstLine = append(l.Names, class.name), append(l.FirstLine, class.line)
		} else if DifferInCase([]string{l.Names[at], class.name}) {
			l.Notes = append(l.Notes, fmt.Sprintf("the label %s is read as %s", Quote(class.name), Quote(l.Names[at])))
		}
	}
	ranks := make([]int, len(c.spellings))
	for i, class := range c.spellings {
		ranks[i] = rank[class.key(c.MatchCase)]
	}
	for _, spelling := range c.rows {
		l.Class = append(l.Class, ranks[spelling])
	}
	return l
}

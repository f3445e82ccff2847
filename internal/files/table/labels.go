package table

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Labels gives each row a class.
//
// Spellings of one number (1, +1, 1.0, true) are one class, and so are words
// that differ in letter case or in Unicode's composition of accents. Single
// quotes round a label are no part of it. Classes are in order: numbers by value,
// then words by alphabet. So of 0/1, −1/+1, 1/2, B/M, no/yes and neg/pos, the second is class 1.
type Labels struct {
	Class []int    // for each row, an index into Names
	Names []string // a number in its shortest form, a word as first spelt

	FirstLine []int // of each class; nil if the labels did not come from lines of text
}

// Labels reads a column of labels, none of which may be missing.
func (t *Table) Labels(col int) (Labels, error) {
	var c Classifier
	c.marks = t.marks
	for row := range t.Rows() {
		if err := c.AddLine(t.cell(row, col), t.Line(row)); err != nil {
			return Labels{}, t.Errorf(row, col, "%w", err)
		}
	}
	return c.Labels(), nil
}

// DropUnlabelled removes the rows whose label is missing, and returns their number.
func (t *Table) DropUnlabelled(col int) int {
	rows, kept := t.Rows(), 0
	text := t.text[:0]
	ends := make([]uint32, 1, len(t.ends))
	for row := range rows {
		if _, err := t.marks.class(t.cell(row, col)); errors.Is(err, ErrMissing) {
			continue
		}
		for j := range t.width {
			text = append(text, t.cell(row, j)...)
			ends = append(ends, uint32(len(text)))
		}
		t.lines[kept] = t.lines[row]
		kept++
	}
	t.text, t.ends, t.lines = text, ends, t.lines[:kept]
	return rows - kept
}

// Find returns the class of a label as a user typed it, or −1.
func (l Labels) Find(label string) int {
	key := LabelKey(label)
	return slices.IndexFunc(l.Names, func(name string) bool { return LabelKey(name) == key })
}

// LabelKey returns a string that is equal for all spellings of a label.
func LabelKey(label string) string {
	c, _ := marks{point: true}.class([]byte(strings.TrimSpace(label)))
	return c.key()
}

type class struct {
	name  string
	word  bool
	value float64
	line  int
}

func (c class) key() string {
	return strings.ToLower(norm.NFC.String(strings.Join(strings.Fields(c.name), " ")))
}

func (m marks) class(label []byte) (class, error) {
	if n := len(label); n > 2 && label[0] == '\'' && label[n-1] == '\'' {
		label = label[1 : n-1]
	}
	v, err := m.parse(label)
	if err == nil {
		if v == 0 {
			v = 0 // not −0
		}
		return class{name: strconv.FormatFloat(v, 'f', -1, 64), value: v}, nil
	}
	c := class{name: string(label), word: true}
	// As labels, "none" and the minus of +/- are classes.
	if errors.Is(err, ErrNotNumber) || c.key() == "none" || c.name == "-" {
		err = nil
	}
	return c, err
}

// A Classifier builds Labels one row at a time. Its zero value is ready.
type Classifier struct {
	marks      marks
	rows       []int
	classes    []class
	bySpelling map[string]int
	byKey      map[string]int
}

// Add appends a row. A missing label is an [ErrMissing].
func (c *Classifier) Add(label []byte) error { return c.AddLine(label, 0) }

// Rows returns the number of rows added.
func (c *Classifier) Rows() int { return len(c.rows) }

// AddLine is Add for a label read from a line of text.
func (c *Classifier) AddLine(label []byte, line int) error {
	index, ok := c.bySpelling[string(label)]
	if !ok {
		if c.byKey == nil {
			c.bySpelling, c.byKey = map[string]int{}, map[string]int{}
			c.marks.point = c.marks.point || !c.marks.comma
		}
		cl, err := c.marks.class(label)
		if err != nil {
			return err
		}
		if index, ok = c.byKey[cl.key()]; !ok {
			index, cl.line = len(c.classes), line
			c.byKey[cl.key()] = index
			c.classes = append(c.classes, cl)
		}
		c.bySpelling[string(label)] = index
	}
	c.rows = append(c.rows, index)
	return nil
}

// Labels puts the classes in order. The Classifier is spent afterwards.
func (c *Classifier) Labels() Labels {
	slices.SortFunc(c.classes, func(a, b class) int {
		switch {
		case a.word && b.word:
			return cmp.Compare(a.key(), b.key())
		case a.word:
			return 1
		case b.word:
			return -1
		}
		return cmp.Compare(a.value, b.value)
	})
	l := Labels{Class: c.rows, Names: make([]string, len(c.classes))}
	rank := make([]int, len(c.classes))
	for i, cl := range c.classes {
		l.Names[i], rank[c.byKey[cl.key()]] = cl.name, i
		if cl.line > 0 {
			l.FirstLine = append(l.FirstLine, cl.line)
		}
	}
	for row, index := range l.Class {
		l.Class[row] = rank[index]
	}
	return l
}

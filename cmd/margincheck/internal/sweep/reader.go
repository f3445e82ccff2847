package sweep

import (
	"errors"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// reader fills a File from parsed TOML, and knows the line of each key.
type reader struct {
	file *File
	meta toml.MetaData
}

type entry struct {
	key  string // in lower case
	line int
	raw  toml.Primitive
}

// lineProbe refuses to be decoded, because the library tells a key's line only in an error.
type lineProbe struct{}

func (*lineProbe) UnmarshalTOML(any) error { return errors.New("probe") }

// entries returns the keys of a table in the order of the file.
func (r reader) entries(table map[string]toml.Primitive) (entries []entry) {
	for key, raw := range table {
		at, _ := errors.AsType[toml.ParseError](r.meta.PrimitiveDecode(raw, new(lineProbe)))
		entries = append(entries, entry{strings.ToLower(key), at.Position.Line, raw})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.line != b.line {
			return a.line - b.line
		}
		return strings.Compare(a.key, b.key)
	})
	return entries
}

func decode[T any](r reader, e entry, target *T, form string) error {
	if r.meta.PrimitiveDecode(e.raw, target) != nil {
		return r.file.Errorf(e.line, "%s must be %s", e.key, form)
	}
	return nil
}

// readVersion comes first, since a later version may have keys that this one lacks.
func (r reader) readVersion(top map[string]toml.Primitive) error {
	for _, e := range r.entries(top) {
		var version float64
		if e.key == "version" && (r.meta.PrimitiveDecode(e.raw, &version) != nil || version != FileVersion) {
			return r.file.Errorf(e.line, "this build of margincheck reads only version = %d, without quotes", FileVersion)
		}
	}
	return nil
}

func (r reader) readTop(e entry) error {
	f := r.file
	switch e.key {
	case "version":
		return nil
	case "command":
		if r.meta.PrimitiveDecode(e.raw, &f.Command) != nil || !slices.Contains(Commands(), strings.ToLower(f.Command)) {
			return f.Errorf(e.line, "command must be one of %s, in quotes", list(Commands()))
		}
		f.Command = strings.ToLower(f.Command)
		return nil
	case "file":
		return decode(r, e, &f.Data, "the name of a data file, in quotes")
	case "grid":
		return r.readTable(e, r.readAxis)
	case "flags":
		return r.readTable(e, r.readFlag)
	case "plot":
		f.Plot = new(Plot)
		return r.readTable(e, r.readPlot)
	}
	return f.Errorf(e.line, "unknown key %q; the keys here are version, command and file, and the tables are [grid], [flags] and [plot]", e.key)
}

func (r reader) readTable(e entry, read func(entry) error) error {
	var table map[string]toml.Primitive
	if r.meta.PrimitiveDecode(e.raw, &table) != nil || table == nil {
		return r.file.Errorf(e.line, "%s must be a table, headed [%[1]s]", e.key)
	}
	for _, inner := range r.entries(table) {
		if err := read(inner); err != nil {
			return err
		}
	}
	return nil
}

const valueForm = "a finite number, a text in quotes, true or false, or a list of them"

func (r reader) setting(e entry) (Setting, error) {
	var v Value
	err := decode(r, e, &v, valueForm)
	return Setting{Name: strings.ReplaceAll(e.key, "_", "-"), Line: e.line, Values: []Value{v}}, err
}

func (r reader) readFlag(e entry) error {
	s, err := r.setting(e)
	r.file.Flags = append(r.file.Flags, s)
	return err
}

func (r reader) readAxis(e entry) error {
	s, err := r.setting(e)
	if err != nil {
		return err
	}
	if items := s.Values[0].items; items != nil {
		s.Values = items
	}
	seen := map[string]bool{}
	for _, v := range s.Values {
		if seen[v.String()] {
			return r.file.Errorf(e.line, "%s lists %s twice", e.key, v)
		}
		seen[v.String()] = true
	}
	r.file.Grid = append(r.file.Grid, s)
	return nil
}

func (r reader) readPlot(e entry) error {
	p := r.file.Plot
	columns := func(target *[]string) error {
		var v Value
		err := decode(r, e, &v, "a column's name in quotes, or a list of them")
		*target = v.Items()
		return err
	}
	switch e.key {
	case "title":
		return decode(r, e, &p.Title, "a text in quotes")
	case "x":
		return decode(r, e, &p.X, "a column's name in quotes")
	case "y":
		return columns(&p.Y)
	case "by":
		return columns(&p.By)
	case "log_x":
		return decode(r, e, &p.LogX, "true or false")
	case "log_y":
		return decode(r, e, &p.LogY, "true or false")
	}
	return r.file.Errorf(e.line, "unknown key %q; [plot] takes title, x, y, by, log_x and log_y", e.key)
}

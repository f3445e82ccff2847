package sweep

import (
	"errors"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// decode fills the file from its text, key by key in the order written. Keys may have any letter case.
func (f *File) decode() error {
	var top map[string]any
	meta, err := toml.Decode(f.text, &top)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return f.errorAt(syntax.Position.Line, syntax.Message)
	} else if err != nil {
		return f.Errorf("", "%v", err)
	}
	for key, value := range top { // A later version may have keys that this one lacks.
		if strings.EqualFold(key, "version") && value != int64(FileVersion) && value != float64(FileVersion) {
			return f.Errorf(key, "this build of margincheck reads only version = %d, without quotes", FileVersion)
		}
	}
	for _, path := range meta.Keys() {
		name, value := strings.ToLower(path[0]), top[path[0]]
		table, isTable := value.(map[string]any)
		switch {
		case !slices.Contains([]string{"grid", "flags", "plot"}, name):
			err = f.readTop(name, value)
		case !isTable:
			err = f.Errorf(name, "%s must be a table, headed [%[1]s]", name)
		case len(path) == 1:
		case name == "plot":
			err = f.readPlot(strings.ToLower(path[1]), table[path[1]])
		default:
			err = f.readSetting(name == "grid", strings.ToLower(path[1]), table[path[1]])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func assign[T any](f *File, key string, value any, target *T, form string) error {
	var ok bool
	if *target, ok = value.(T); !ok {
		return f.Errorf(key, "%s must be %s", key, form)
	}
	return nil
}

func (f *File) readTop(key string, value any) error {
	switch key {
	case "version":
		return nil
	case "command":
		name, _ := value.(string)
		if f.Command = strings.ToLower(name); !slices.Contains(Commands(), f.Command) {
			return f.Errorf(key, "command must be one of %s, in quotes", strings.Join(Commands(), ", "))
		}
		return nil
	case "file":
		return assign(f, key, value, &f.Data, "the name of a data file, in quotes")
	}
	return f.Errorf(key, "unknown key %q; the keys here are version, command and file, and the tables are [grid], [flags] and [plot]", key)
}

func (f *File) readSetting(axis bool, key string, value any) error {
	var v Value
	if !v.set(value) {
		return f.Errorf(key, "%s must be a finite number, a text in quotes, true or false, or a list of them", key)
	}
	s := Setting{Name: strings.ReplaceAll(key, "_", "-"), Values: []Value{v}}
	if !axis {
		f.Flags = append(f.Flags, s)
		return nil
	}
	if v.items != nil {
		s.Values = v.items
	}
	seen := map[string]bool{}
	for _, item := range s.Values {
		if seen[item.text] {
			return f.Errorf(key, "%s lists %s twice", key, item)
		}
		seen[item.text] = true
	}
	f.Grid = append(f.Grid, s)
	return nil
}

func (f *File) readPlot(key string, value any) error {
	columns := func(target *[]string) error {
		var v Value
		if !v.set(value) {
			return f.Errorf(key, "%s must be a column's name in quotes, or a list of them", key)
		}
		*target = v.Items()
		return nil
	}
	switch p := &f.Plot; key {
	case "title":
		return assign(f, key, value, &p.Title, "a text in quotes")
	case "x":
		return assign(f, key, value, &p.X, "a column's name in quotes")
	case "y":
		return columns(&p.Y)
	case "by":
		return columns(&p.By)
	case "log_x":
		return assign(f, key, value, &p.LogX, "true or false")
	case "log_y":
		return assign(f, key, value, &p.LogY, "true or false")
	}
	return f.Errorf(key, "unknown key %q; [plot] takes title, x, y, by, log_x and log_y", key)
}

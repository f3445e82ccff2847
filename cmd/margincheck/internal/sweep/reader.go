package sweep

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/margincheck/margincheck/internal/files"
)

// Load reads a sweep file, or standard input for "-". It checks the form, but not the names of the flags.
func Load(path, encoding string) (*File, error) {
	var data []byte
	var err error
	if path == "-" {
		data, err = io.ReadAll(io.LimitReader(os.Stdin, maxFileBytes+1))
	} else {
		data, err = files.Read(path)
	}
	if err == nil && len(data) > maxFileBytes {
		err = errors.New("a sweep file holds at most 1 MiB")
	}
	if err == nil {
		data, err = files.Decode(data, encoding)
	}
	if err != nil {
		return nil, files.Named(path, err)
	}
	f := &File{Path: path, text: string(data), digests: map[string]string{}}
	return f, f.decode()
}

// decode fills the file from its text. The settings keep the order in which they are written.
func (f *File) decode() error {
	// The version is read alone first, since a later one may have keys that this one lacks.
	header := struct{ Version any }{int64(fileVersion)}
	if _, err := toml.Decode(f.text, &header); err != nil {
		return f.explain(err)
	}
	if header.Version != int64(fileVersion) && header.Version != float64(fileVersion) {
		return f.Errorf("version", "this build of margincheck reads only version = %d, without quotes", fileVersion)
	}
	var document struct {
		Version       float64
		Command, File string
		Grid, Flags   map[string]Value
		Plot          Plot
	}
	meta, err := toml.Decode(f.text, &document)
	if err != nil {
		return f.explain(err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		key := unknown[0][len(unknown[0])-1]
		if strings.EqualFold(unknown[0][0], "plot") {
			return f.Errorf(key, "unknown key %q; [plot] takes %s", key, plotKeys)
		}
		return f.Errorf(key, "unknown key %q; the keys here are version, command and file, "+
			"and the tables are [grid], [flags] and [plot]", key)
	}
	f.Command, f.Data, f.Plot = strings.ToLower(document.Command), document.File, document.Plot
	for _, path := range meta.Keys() {
		table, key := strings.ToLower(path[0]), path[len(path)-1]
		name := strings.ReplaceAll(key, "_", "-")
		switch {
		case table != "grid" && table != "flags":
		case len(path) == 1 && meta.Type(key) != "Hash":
			return f.Errorf(key, "%s must be a table, headed [%[1]s]", key)
		case len(path) == 1:
		case table == "grid":
			f.Grid = append(f.Grid, &Setting{name, document.Grid[key].list()})
		default:
			f.Flags = append(f.Flags, &Setting{name, []Value{document.Flags[key]}})
		}
	}
	switch {
	case f.Command == "":
		return f.Errorf("", `it needs a line such as command = "simulate", above the first [table]`)
	case !slices.Contains(commands, f.Command):
		return f.Errorf("command", "command must be one of %s", strings.Join(commands, ", "))
	case f.Data != "" && f.Command != "stream":
		return f.Errorf("file", "only stream reads a data file, and the command is %s", f.Command)
	}
	return nil
}

// explain words an error of the TOML library, with its line.
func (f *File) explain(err error) error {
	if bad, ok := errors.AsType[toml.ParseError](err); ok {
		message := strings.Replace(bad.Message, errValue.Error(), bad.LastKey+" "+errValue.Error(), 1)
		return f.errorAt(bad.Position.Line, message)
	}
	return f.Errorf("", "%s", strings.TrimPrefix(err.Error(), "toml: "))
}

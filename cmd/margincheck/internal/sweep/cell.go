package sweep

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
)

// Cell is one point of the grid.
type Cell struct {
	Params []Param // those of the grid, then the fixed ones
	Data   string  // the full name of the data file, if any

	axes     int
	identity identity
	typed    map[string]string // the name in the sweep file of each file that the cell reads, by its full name
}

// Param is one flag of a cell.
type Param struct {
	Name  string
	Value Value
	// Args holds the value's items, with the names of files made full. A formula's parameter has none.
	Args []string
}

// identity is all that decides a cell's result. Defaults are left to the
// version, so that a later build with more flags still finds these cells.
type identity struct {
	Command string              `json:"command"`
	Flags   map[string][]string `json:"flags"`
	Files   map[string]string   `json:"files,omitempty"` // SHA-256, by the name in the sweep file
	Build
}

func (id identity) key() string {
	data, _ := json.Marshal(id) // Strings always encode, and the keys of maps are sorted.
	return checksum(data)[:32]
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// String names the cell by its place in the grid.
func (c Cell) String() string {
	if c.axes == 0 {
		return "the only cell"
	}
	var parts []string
	for _, p := range c.Params[:c.axes] {
		parts = append(parts, p.Name+"="+p.Value.String())
	}
	return strings.Join(parts, " ")
}

// place returns the cell's values of the keys of the grid.
func (c Cell) place() (fields report.Fields) {
	for _, p := range c.Params[:c.axes] {
		fields = append(fields, report.Field{Name: p.Name, Value: p.Value.shown})
	}
	return fields
}

// cells returns every point of the grid. It reads the files that they name.
func (f *File) cells(count int) ([]Cell, error) {
	files := inputs{file: f}
	settings := f.Settings()
	cells := make([]Cell, count)
	for i := range cells {
		c := &cells[i]
		c.axes, c.typed = len(f.Grid), map[string]string{}
		c.identity = identity{Command: f.Command, Flags: map[string][]string{}, Files: map[string]string{}}
		if f.Data != "" {
			c.Data = files.use(c, f.Data, "file")
		}
		stride := count
		for _, s := range settings {
			stride /= len(s.Values)
			p := Param{Name: s.Name, Value: s.Values[i/stride%len(s.Values)]}
			c.identity.Flags[p.Name] = p.Value.Items()
			for _, item := range p.Value.Items() {
				p.Args = append(p.Args, files.resolve(c, p, item))
			}
			c.Params = append(c.Params, p)
		}
		c.bindParameters(f.kinds)
	}
	return cells, files.err
}

// Sets reports whether the sweep file gives this flag a value.
func (c Cell) Sets(name string) bool {
	return slices.ContainsFunc(c.Params, func(p Param) bool { return p.Name == name })
}

// inputs ties cells to the contents of the files that they read.
type inputs struct {
	file *File
	err  error
}

// schedulePrefix finds the start of a policy that is read from a file, after any name that it is given.
var schedulePrefix = regexp.MustCompile(`(?i)^([^=:]*=)?\s*schedule\s*:`)

// resolve returns an item of a flag with the full name of any file in it.
func (in *inputs) resolve(c *Cell, p Param, item string) string {
	if in.file.kinds[p.Name] == "file" {
		return in.use(c, item, p.Name)
	}
	prefix := schedulePrefix.FindString(item)
	if p.Name != "policy" || prefix == "" {
		return item
	}
	name, rule := item[len(prefix):], ""
	_, err := os.Stat(in.file.locate(name))
	if at := strings.LastIndex(name, "@"); at >= 0 && err != nil { // A file's own name may hold an @.
		name, rule = name[:at], name[at:]
	}
	return prefix + in.use(c, name, p.Name) + rule
}

func (in *inputs) use(c *Cell, name, key string) (full string) {
	f := in.file
	full = f.locate(name)
	if _, known := f.digests[full]; !known && in.err == nil {
		var err error
		if f.digests[full], err = digest(full); err != nil {
			in.err = f.Errorf(key, "%v", err)
		}
	}
	c.identity.Files[name] = f.digests[full]
	c.typed[full] = name
	return full
}

// withTypedNames gives each file in an outcome the name that it has in the sweep file,
// so that the outcome is the same wherever the sweep ran.
func (c Cell) withTypedNames(o Outcome) (renamed Outcome, _ error) {
	data, err := json.Marshal(o)
	if err != nil {
		return o, err
	}
	escaped := func(name string) string {
		quoted, _ := json.Marshal(name) // Strings always encode.
		return string(quoted[1 : len(quoted)-1])
	}
	var pairs []string
	for _, full := range slices.Backward(slices.Sorted(maps.Keys(c.typed))) { // One name may begin another.
		pairs = append(pairs, escaped(full), escaped(c.typed[full]))
	}
	err = json.Unmarshal([]byte(strings.NewReplacer(pairs...).Replace(string(data))), &renamed)
	return renamed, err
}

// digest hashes a file, or the names and contents of all under a folder.
func digest(path string) (string, error) {
	hash := sha256.New()
	var add func(path string, depth int) error
	add = func(path string, depth int) error {
		const deepest = 4 // Images lie two levels down, and links may loop.
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return err
		case info.Mode().IsRegular():
			return copyFile(hash, path)
		case !info.IsDir():
			return fmt.Errorf("%s must be a plain file, since a sweep reads it many times", path)
		case depth == deepest:
			return nil
		}
		entries, err := os.ReadDir(path)
		for _, entry := range entries {
			if err == nil && !strings.HasPrefix(entry.Name(), ".") {
				fmt.Fprintf(hash, "%d%q", depth, entry.Name())
				err = add(filepath.Join(path, entry.Name()), depth+1)
			}
		}
		return err
	}
	err := add(path, 0)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

package dataset

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
)

// An imageFile lies in a folder, given relative to the root with slashes.
type imageFile struct{ path, folder string }

func openImages(root string, opts Options) (*source, error) {
	images, others, err := listImages(root)
	if err != nil {
		return nil, files.Named(root, err)
	}
	if len(images) == 0 {
		return nil, fail.Invalid("%s: no PNG or JPEG images; a folder needs one sub-folder of them for each class",
			root)
	}
	side := cmp.Or(opts.ImageSize, DefaultImageSize)
	s := &source{format: "images", features: side * side}
	if len(others) > 0 {
		s.note("files skipped as not PNG or JPEG: %d, such as %s", len(others), table.Quote(others[0]))
	}
	if opts.Task != Unlabelled {
		images, err = s.chooseSplits(images, opts)
		if err == nil {
			s.labels, err = folderLabels(images, opts)
		}
		if err != nil {
			return nil, files.Named(root, err)
		}
	}
	s.rows = len(images)
	s.read = func(row int, dst []float64) error {
		data, err := files.Read(images[row].path)
		if err == nil {
			err = readImage(data, side, dst)
		}
		if err != nil {
			return files.Named(images[row].path, err)
		}
		return nil
	}
	return s, nil
}

// listImages goes in order of name, and follows links to a depth that ends any cycle.
func listImages(root string) (images []imageFile, others []string, err error) {
	const maxDepth = 4
	var walk func(folder string, depth int) error
	walk = func(folder string, depth int) error {
		entries, err := os.ReadDir(filepath.Join(root, folder))
		if err != nil {
			return fail.Invalid("%w", err)
		}
		for _, e := range entries {
			name := filepath.Join(folder, e.Name())
			path := filepath.Join(root, name)
			switch {
			case strings.HasPrefix(e.Name(), "."), e.Name() == "__MACOSX", e.Name() == "Thumbs.db":
			case isFolder(path, e) && depth == maxDepth:
				return fail.Invalid("%s is more than %d folders deep", name, maxDepth)
			case isFolder(path, e):
				if err := walk(name, depth+1); err != nil {
					return err
				}
			case slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(name))):
				images = append(images, imageFile{path, filepath.ToSlash(folder)})
			default:
				others = append(others, name)
			}
		}
		return nil
	}
	err = walk("", 0)
	return images, others, err
}

func isFolder(path string, e fs.DirEntry) bool {
	if e.Type()&fs.ModeSymlink == 0 {
		return e.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// chooseSplits takes the chosen split, or joins them all if every image lies in one,
// and makes each folder relative to its split.
func (s *source) chooseSplits(images []imageFile, opts Options) ([]imageFile, error) {
	chosen := opts.oneSplit()
	var kept []imageFile
	var found []string
	nested := false
	for _, split := range splits {
		for _, f := range images {
			top, class, _ := strings.Cut(f.folder, "/")
			if foldSplit(top) == split && (chosen == "" || chosen == split) {
				kept, found = append(kept, imageFile{f.path, class}), append(found, split)
				nested = nested || class != ""
			}
		}
	}
	switch {
	case chosen != "" && kept == nil:
		return nil, fail.Param("split", chosen, "no such split (train, val, test or all) among the sub-folders")
	case chosen == "" && (len(kept) < len(images) || !nested):
		return images, nil
	}
	s.noteJoined(slices.Compact(found), opts)
	return kept, nil
}

// folderLabels refuses deeper folders: in cat/masks the files are not examples at all.
func folderLabels(images []imageFile, opts Options) (*table.Labels, error) {
	c := table.Classifier{MatchCase: opts.matchesCase()}
	for _, f := range images {
		if f.folder == "" || strings.Contains(f.folder, "/") {
			return nil, fail.Invalid("%s is not directly in a class's sub-folder; give the folder that has "+
				"one sub-folder of images for each class, or train, val and test folders that do", f.path)
		}
		if err := c.Add(f.folder, 0); err != nil {
			return nil, fail.Invalid("the folder %s cannot name a class: %w", table.Quote(f.folder), err)
		}
	}
	return new(c.Labels()), nil
}

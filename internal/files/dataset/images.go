package dataset

import (
	"cmp"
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

func (s *source) openImages() error {
	images, others, err := listImages(s.path)
	if err != nil {
		return err
	}
	if len(images) == 0 {
		return fail.Invalid("no PNG or JPEG images; a folder needs one sub-folder of them for each class")
	}
	if len(others) > 0 {
		s.note("files skipped as not PNG or JPEG: %d, such as %s", len(others), table.Quote(others[0]))
	}
	if s.opts.Task != Unlabelled {
		if images, err = s.chooseSplits(images); err != nil {
			return err
		}
		if err := s.labelByFolder(images); err != nil {
			return err
		}
	}
	side := cmp.Or(s.opts.ImageSize, defaultImageSize)
	s.Format, s.Rows, s.Features = "images", len(images), side*side
	s.read = func(row int, dst []float64) error {
		return files.Named(images[row].path, readImage(images[row].path, side, dst))
	}
	return nil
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
			case isFolder(path) && depth == maxDepth:
				return fail.Invalid("%s is more than %d folders deep", name, maxDepth)
			case isFolder(path):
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

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// chooseSplits takes the chosen split, or joins them all if every image lies in one,
// and makes each folder relative to its split.
func (s *source) chooseSplits(images []imageFile) ([]imageFile, error) {
	chosen := s.opts.oneSplit()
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
	s.noteJoined(slices.Compact(found))
	return kept, nil
}

// labelByFolder refuses deeper folders: in cat/masks the files are not examples at all.
func (s *source) labelByFolder(images []imageFile) error {
	for _, f := range images {
		if f.folder == "" || strings.Contains(f.folder, "/") {
			return fail.Invalid("%s is not directly in a class's sub-folder; give the folder that has "+
				"one sub-folder of images for each class, or train, val and test folders that do", f.path)
		}
		if err := s.classes.Add(f.folder, 0); err != nil {
			return fail.Invalid("the folder %s cannot name a class: %w", table.Quote(f.folder), err)
		}
	}
	return nil
}

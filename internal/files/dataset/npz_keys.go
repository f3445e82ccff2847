package dataset

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

// Keys of an npz file, in lower case. A split's name goes before or after, as
// in train_images and x_train.
var (
	featureKeys = []string{"x", "images", "features", "data", "arr_0"}
	labelKeys   = []string{"y", "labels", "label", "target", "targets", "arr_1"}
)

// A member is an array of an npz file.
type member struct {
	*zip.File
	key, split string // x and train, for X_train.npy
}

// An npzPart is the whole data set, or one split of it.
type npzPart struct {
	split            string
	features, labels *zip.File // labels may be nil
}

func listMembers(data []byte) (members []member, _ error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fail.Invalid("damaged or incomplete npz or zip file (%v)", err)
	}
	for _, f := range archive.File {
		if name, ok := strings.CutSuffix(foldSplit(f.Name), ".npy"); ok {
			key, split := cutSplit(name)
			members = append(members, member{f, key, split})
		}
	}
	has := func(key string) bool {
		return slices.ContainsFunc(members, func(m member) bool { return m.key == key })
	}
	switch {
	case members == nil:
		return nil, fail.Invalid("a zip archive with no NumPy arrays; unpack it or, " +
			"if it is a workbook, save the table as CSV")
	case has("data") && (has("indptr") || has("format") && has("shape")):
		return nil, errSciPySparse
	}
	return members, nil
}

func cutSplit(name string) (key, split string) {
	for _, split := range splits {
		if key, ok := strings.CutPrefix(name, split+"_"); ok {
			return key, split
		}
		if key, ok := strings.CutSuffix(name, "_"+split); ok {
			return key, split
		}
	}
	return name, ""
}

// findParts returns the chosen split; with none chosen, the whole set or else every split.
func findParts(members []member, chosen string) (parts []npzPart, _ error) {
	for _, split := range append([]string{""}, splits...) {
		if chosen != "" && chosen != split {
			continue
		}
		x, errX := findMember(members, featureKeys, split)
		y, errY := findMember(members, labelKeys, split)
		if err := cmp.Or(errX, errY); err != nil {
			return nil, err
		}
		if x != nil {
			parts = append(parts, npzPart{split, x, y})
			if split == "" {
				break // The whole set may repeat the rows of its splits.
			}
		}
	}
	switch {
	case parts != nil:
		return parts, nil
	case chosen != "":
		return nil, fail.Param("split", chosen, "no such split (train, val, test or all) among the arrays %s",
			listNames(members))
	}
	return nil, fail.Invalid("the arrays are %s; expected X and y, or train_images and train_labels",
		listNames(members))
}

// findMember returns the array that has one of these keys, or nil.
func findMember(members []member, keys []string, split string) (found *zip.File, _ error) {
	for _, m := range members {
		if m.split != split || !slices.Contains(keys, m.key) {
			continue
		}
		if found != nil {
			return nil, fail.Invalid("%s and %s could play the same part; save the file with only one of them",
				found.Name, m.Name)
		}
		found = m.File
	}
	return found, nil
}

// noteUnread names the arrays that are in no part, but for those outside a chosen split.
func (s *source) noteUnread(members []member, parts []npzPart) {
	chosen := s.opts.oneSplit()
	unread := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
		return chosen != "" && m.split != "" && m.split != chosen ||
			slices.ContainsFunc(parts, func(p npzPart) bool { return m.File == p.features || m.File == p.labels })
	})
	if len(unread) == 0 {
		return
	}
	note := fmt.Errorf("arrays left unread: %s", listNames(unread))
	isSplit := func(m member) bool { return m.split != "" && slices.Contains(featureKeys, m.key) }
	if i := slices.IndexFunc(unread, isSplit); i >= 0 {
		note = fail.Suggest(note, "to read that split instead", "split "+unread[i].split)
	}
	s.Notes = append(s.Notes, note)
}

func listNames(members []member) string {
	var names []string
	for _, m := range members {
		names = append(names, strings.TrimSuffix(m.Name, ".npy"))
	}
	return table.List(names)
}

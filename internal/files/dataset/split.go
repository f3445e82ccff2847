package dataset

import (
	"fmt"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
)

// splits are the parts of an npz file or a folder of images, in the order in which they are joined.
var splits = []string{"train", "val", "test"}

var splitSpellings = strings.NewReplacer("training", "train", "validation", "val", "valid", "val", "testing", "test")

// foldSplit returns the form in which the names of arrays and folders are compared with those of splits.
func foldSplit(name string) string { return splitSpellings.Replace(strings.ToLower(name)) }

// oneSplit returns the split that the user chose, or "" for all of them.
func (o Options) oneSplit() string {
	if o.Split == "all" {
		return ""
	}
	return foldSplit(o.Split)
}

func (s *source) noteJoined(names []string) {
	if len(names) > 1 && s.opts.Split == "" {
		s.Notes = append(s.Notes,
			fail.Suggest(fmt.Errorf("joined the splits %s", strings.Join(names, ", ")), "to read one", "split"))
	}
}

package main

import (
	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/internal/files/dataset"
	"github.com/margincheck/margincheck/internal/files/table"
)

// addEncodingFlag defines the flag of every command that reads a user's text.
func addEncodingFlag(flags *pflag.FlagSet, name *string) {
	flags.StringVar(name, "encoding", "",
		"the encoding of text that is not UTF-8 and has no byte order mark, such as latin1 or cp1251")
}

// addTableFlags defines the flags that say how a table is read.
func addTableFlags(flags *pflag.FlagSet, o *table.Options) {
	addEncodingFlag(flags, &o.Encoding)
	flags.StringVar(&o.Delimiter, "delimiter", "",
		"what separates a table's columns: comma, semicolon, tab, space or one character (default: detected)")
	flags.StringVar(&o.Decimal, "decimal", "", "a table's decimal mark: point or comma (default: detected)")
	flags.StringVar(&o.Header, "header", "",
		"whether a table starts with the names of its columns: yes or no (default: detected)")
	flags.StringVar(&o.Comments, "comments", "",
		"whether lines that start with # are comments: yes or no (default: yes, unless one looks like a row)")
	flags.IntVar(&o.Skip, "skip", 0, "lines to leave out at the top of a table")
}

// addDataFlags defines the flags that say how features and labels are read.
func addDataFlags(flags *pflag.FlagSet, o *dataset.Options) {
	flags.StringVar(&o.Label, "label", "",
		"the column of labels, by name or by number from 1 (default: the one named label, class or target)")
	flags.StringVar(&o.LabelFile, "label-file", "", "a `file` of labels, one for each row: text, npy or idx")
	flags.StringVar(&o.Match, "match", "",
		"how labels go with rows when the two files' indexes differ: by index or by position")
	flags.StringSliceVar(&o.Classes, "classes", nil, "the classes to keep, in order, as A,B")
	flags.StringSliceVar(&o.Ignore, "ignore", nil,
		"columns that are not features: names, numbers from 1, or ranges such as 3-7")
	flags.StringSliceVar(&o.Keep, "keep", nil, "columns that are features, though they look like identifiers or labels")
	flags.StringVar(&o.Missing, "missing", "",
		"what to do with a missing value: error (default), drop (its row) or mean (of its column)")
	flags.StringVar(&o.Split, "split", "",
		"the part of an npz file or a folder of images to read: train, val, test or all (default)")
	flags.IntVar(&o.ImageSize, "image-size", 0, "the side in pixels to which images are resized (default 40)")
	flags.BoolVar(&o.Balance, "balance", false, "keep as many rows of each class as the rarest has, drawn by --seed")
	addTableFlags(flags, &o.Table)
}

package table

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
)

var (
	arffStart     = regexp.MustCompile(`^(?:\s|%.*\n)*(?i:@relation)\s`)
	arffAttribute = regexp.MustCompile(`^(?i:@attribute)\s+(?:"((?:[^"]|"")*)"|([^\s{]+))`)
	// arffToken matches text in either kind of quotes, or a comment.
	arffToken  = regexp.MustCompile(`'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*`)
	arffEscape = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\%`, `%`, `\"`, `""`, `"`, `""`)
)

// arffLayout reads Weka's format, whose attributes name the columns. Their types play no part.
func arffLayout(s scanner, delimiter byte) (layout, error) {
	var names []string
	for s.rest = arffAsCSV(s.rest); len(s.rest) > 0; {
		line, _, _ := bytes.Cut(s.rest, []byte("\n"))
		line = bytes.TrimSpace(line)
		s.skipLine()
		if name := arffAttribute.FindSubmatch(line); name != nil {
			names = append(names, strings.ReplaceAll(string(name[1]), `""`, `"`)+string(name[2]))
		}
		if names == nil || !bytes.EqualFold(line, []byte("@data")) {
			continue
		}
		if bytes.HasPrefix(bytes.TrimSpace(s.rest), []byte("{")) {
			return layout{}, fail.Invalid("sparse ARFF is not read; save it as dense ARFF, or as libsvm")
		}
		if s.delimiter = delimiter; delimiter == 0 {
			s.delimiter = detectDelimiter(s)
		}
		return layout{body: s, width: len(names), names: names}, nil
	}
	return layout{}, fail.Invalid("an ARFF file needs lines of @attribute, and then the line @data")
}

// arffAsCSV drops the comments and quotes as CSV does, line for line.
func arffAsCSV(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for line := range bytes.Lines(text) {
		if bytes.ContainsAny(line, `'"%`) {
			line = arffToken.ReplaceAllFunc(line, func(token []byte) []byte {
				if token[0] == '%' {
					return nil
				}
				return []byte(`"` + arffEscape.Replace(string(token[1:len(token)-1])) + `"`)
			})
		}
		out = append(out, line...)
	}
	return out
}

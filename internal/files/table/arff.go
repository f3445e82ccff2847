package table

import (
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

// parseARFF reads Weka's format, whose attributes name the columns. Their types play no part.
func (t *Table) parseARFF(body splitter) error {
	body.text, body.noComments = arffAsCSV(body.text), true
	for line := ""; t.Names == nil || !strings.EqualFold(line, "@data"); {
		if body.text == "" {
			return fail.Invalid("an ARFF file needs lines of @attribute, and then the line @data")
		}
		line = strings.TrimSpace(body.nextLine())
		if name := arffAttribute.FindStringSubmatch(line); name != nil {
			t.Names = append(t.Names, strings.ReplaceAll(name[1], `""`, `"`)+name[2])
		}
	}
	if strings.HasPrefix(strings.TrimSpace(body.text), "{") {
		return fail.Invalid("sparse ARFF is not read; save it as dense ARFF, or as libsvm")
	}
	if body.delimiter == "" {
		body.delimiter = findDelimiter(body)
	}
	t.Width, t.arff = len(t.Names), true
	return t.readRows(body, sample{}, Options{})
}

// arffAsCSV drops the comments and quotes as CSV does, line for line.
func arffAsCSV(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if strings.ContainsAny(line, `'"%`) {
			line = arffToken.ReplaceAllStringFunc(line, func(token string) string {
				switch {
				case token[0] == '%':
					return ""
				case token[1:len(token)-1] == "?": // Single quotes keep it apart from a missing value.
					return `'?'`
				}
				return `"` + arffEscape.Replace(token[1:len(token)-1]) + `"`
			})
		}
		out.WriteString(line)
	}
	return out.String()
}

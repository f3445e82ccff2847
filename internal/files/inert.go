package files

import (
	"strconv"
	"strings"
)

// Inert keeps a spreadsheet from running text as a formula. It leaves numbers and lone signs as they are.
func Inert(text string) string {
	if len(text) < 2 || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return text
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		return text
	}
	return "'" + text
}

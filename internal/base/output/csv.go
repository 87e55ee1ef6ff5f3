package output

import "strings"

// Inert keeps a spreadsheet from running a CSV cell's text as a formula.
func Inert(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}

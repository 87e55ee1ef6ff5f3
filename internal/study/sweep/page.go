package sweep

import (
	_ "embed"
	"html/template"
	"io"

	"github.com/wavesim/wavesim/internal/report/page"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.js
	script string
)

// A section is one axis on the page.
type section struct {
	Sentence string
	Images   []template.URL
}

func (s *Study) writePage(w io.Writer, sections []section, results []result) error {
	headings, rows := s.rows(results)
	return page.Execute(w, markup, page.Frame{Title: s.title(), Script: template.JS(script), Body: struct {
		Census, Spec      string
		Failed            bool
		Sections          []section
		Headings, Kernels []string
		Rows              []row
		Notes             []string
	}{census(results), s.text, failures(results) > 0, sections, headings, s.kernelSentences(results), rows, s.notes(results)}})
}

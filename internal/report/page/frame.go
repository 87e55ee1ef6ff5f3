// Package page writes self-contained HTML pages: the frame that all share, and the page of a profile.
package page

import (
	"embed"
	"html/template"
	"io"
)

//go:embed *.html *.css *.js
var assets embed.FS

func asset(name string) string {
	text, _ := assets.ReadFile(name) // it is embedded
	return string(text)
}

// A Frame is what a page puts around its body.
type Frame struct {
	Title string
	// Styles and Script follow those of every page.
	Styles template.CSS
	Script template.JS
	Body   any
}

// Execute writes a page whose body is a template for the frame's Body.
func Execute(w io.Writer, body string, f Frame) error {
	t, err := template.New("frame").Parse(asset("frame.html"))
	if err == nil {
		_, err = t.New("body").Parse(body)
	}
	if err != nil {
		return err
	}
	f.Styles, f.Script = template.CSS(asset("frame.css"))+f.Styles, template.JS(asset("theme.js"))+f.Script
	return t.Execute(w, f)
}

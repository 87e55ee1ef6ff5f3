package plots

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/color"
	"io"
	"strings"

	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// darkStyle swaps paper and ink for a reader of the dark theme.
const darkStyle = `<style>@media (prefers-color-scheme: dark) {
[style*="fill:#FFFFFF"] { fill: #16181d !important }
[style*="fill:#222222"] { fill: #e3e5e8 !important } [style*="stroke:#222222"] { stroke: #e3e5e8 !important }
[style*="fill:#666666"] { fill: #a3a9b3 !important } [style*="stroke:#666666"] { stroke: #a3a9b3 !important }
}</style>`

// WriteSVG writes the figure as SVG, dark on white.
func (f *Figure) WriteSVG(w io.Writer) error { return f.writeSVG(w, "") }

// DataURL returns the figure as the source of a page's image, which follows the page's theme.
func (f *Figure) DataURL() (string, error) {
	var svg bytes.Buffer
	err := f.writeSVG(&svg, darkStyle)
	return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg.Bytes()), err
}

func (f *Figure) writeSVG(w io.Writer, style string) error {
	return f.write(w, &outlineCanvas{Canvas: vgsvg.New(width, f.fullHeight()), style: style, glyphs: map[glyphKey]int{}})
}

// An outlineCanvas draws letters as outlines, since a viewer that lacks the font would set them wider
// than they were laid out. Each string also stays in the file, unseen, for search and selection.
type outlineCanvas struct {
	*vgsvg.Canvas
	style  string
	colour color.Color
	glyphs map[glyphKey]int // to the number of its outline
	// outlines defines each glyph once, and openings holds what replaces the start of each text element.
	outlines strings.Builder
	openings []string
}

type glyphKey struct {
	font  *sfnt.Font
	index sfnt.GlyphIndex
}

const textOpening = "<text "

func (c *outlineCanvas) SetColor(colour color.Color) {
	c.colour = colour
	c.Canvas.SetColor(colour)
}

func (c *outlineCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.Canvas.FillString(face, at, text)
	opening := fmt.Sprintf(`%stextLength="%.1f" lengthAdjust="spacingAndGlyphs" `, textOpening, face.Width(text).Points())
	// The viewer's fonts must serve for a script that ours lacks, squeezed to the width that was laid out.
	if letters, ok := c.spell(face.Face, text); ok {
		ink := color.NRGBAModel.Convert(c.colour).(color.NRGBA)
		scale := face.Font.Size.Points() / float64(face.Face.UnitsPerEm())
		opening = fmt.Sprintf(`<g style="fill:#%02X%02X%02X" transform="translate(%.1f %.1f) scale(%.4g %.4g)">%s</g>%sopacity="0" `,
			ink.R, ink.G, ink.B, at.X.Points(), at.Y.Points(), scale, -scale, letters, opening)
	}
	c.openings = append(c.openings, opening)
}

// spell places a string's glyphs, in the font's own units.
func (c *outlineCanvas) spell(f *sfnt.Font, text string) (string, bool) {
	var letters strings.Builder
	var x fixed.Int26_6
	var previous sfnt.GlyphIndex
	em := fixed.Int26_6(f.UnitsPerEm())
	for _, r := range text {
		index, err := f.GlyphIndex(nil, r)
		if err != nil || index == 0 {
			return "", false
		}
		kern, _ := f.Kern(nil, previous, index, em, xfont.HintingNone) // most pairs have none
		advance, _ := f.GlyphAdvance(nil, index, em, xfont.HintingNone)
		if r != ' ' {
			fmt.Fprintf(&letters, `<use xlink:href="#g%d" x="%d"/>`, c.outline(glyphKey{f, index}), x+kern)
		}
		x, previous = x+kern+advance, index
	}
	return letters.String(), true
}

func (c *outlineCanvas) outline(glyph glyphKey) int {
	number, known := c.glyphs[glyph]
	if known {
		return number
	}
	number = len(c.glyphs)
	c.glyphs[glyph] = number
	segments, _ := glyph.font.LoadGlyph(nil, glyph.index, fixed.Int26_6(glyph.font.UnitsPerEm()), nil) // the font is built in
	fmt.Fprintf(&c.outlines, `<path id="g%d" d="`, number)
	for _, s := range segments {
		c.outlines.WriteByte("MLQC"[s.Op])
		for _, point := range s.Args[:max(s.Op, 1)] { // a move has one point, and a curve as many as its degree
			fmt.Fprintf(&c.outlines, "%d %d ", point.X, point.Y)
		}
	}
	c.outlines.WriteString("\"/>\n")
	return number
}

func (c *outlineCanvas) WriteTo(w io.Writer) (int64, error) {
	var plain, out bytes.Buffer
	if _, err := c.Canvas.WriteTo(&plain); err != nil {
		return 0, err
	}
	body := strings.TrimSuffix(strings.TrimSpace(plain.String()), "</svg>")
	for i, part := range strings.Split(body, textOpening) {
		if i > 0 {
			out.WriteString(c.openings[i-1])
		}
		out.WriteString(part)
	}
	fmt.Fprintf(&out, "<defs>\n%s</defs>%s</svg>\n", c.outlines.String(), c.style)
	return out.WriteTo(w)
}

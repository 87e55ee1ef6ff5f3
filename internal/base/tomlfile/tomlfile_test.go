package tomlfile

import (
	"fmt"
	"strings"
	"testing"
)

func readAll(text string) (string, error) {
	f, err := Parse("s.toml", []byte(text), 1)
	if err != nil {
		return "", err
	}
	got := fmt.Sprint(f.Int("runs", 5, 1, 9), f.Choice("design", "grid", "list"))
	for _, t := range f.Children("launch") {
		got += fmt.Sprint(" ", t.Float("weight", 1, 0, 2))
		for _, entry := range t.Child("draw").Rest() {
			got += " " + entry.Key + "=" + Join(entry.Items)
		}
	}
	return got, f.Err()
}

func TestRead(t *testing.T) {
	for text, want := range map[string]string{
		"": "5grid",
		"[[launch]]\nweight = 2\n[launch.draw]\nz.y = [1, [2, 3]]\n'a.b' = 'x'\n[[launch]]": "5grid 2 z.y=1,2,3 a.b=x 1",
		"version = 2":   "s.toml:1: it has format version 2",
		"\nruns = [":    "s.toml:2: ",
		"\n\nruns = 10": "s.toml:3: runs: must be from 1 to 9; 10 given",
		"runs = 0x8\n[launch]\nweight = 1_0e-1\ndraw.n = [1_000, 2.50]": "8grid 1 n=1000,2.5",
		"design = “grid”":                          "s.toml:1: not TOML: found U+201C '“' where",
		"\nruns\u00a0= 1":                          "s.toml:2: not TOML: found U+00A0, which only looks like a space",
		"runs = 1\u00a0# one":                      "s.toml:1: not TOML: found U+00A0",
		"größe = 1":                                "s.toml:1: not TOML: found U+00F6 'ö'",
		"\u200bruns = 1":                           "s.toml:1: not TOML: found U+200B where",
		"runs = −1":                                "s.toml:1: not TOML: found U+2212 '−'",
		"runs = [1， 2]":                            "s.toml:1: not TOML: found U+FF0C '，'",
		"[launch】":                                 "s.toml:1: not TOML: found U+3011 '】'",
		"runs = 1\nruns = 2":                       "s.toml:2: runs is already set on line 1",
		"runs = 99999999999999999999":              "s.toml:1: not TOML",
		"runs = 'x'":                               "s.toml:1: runs: must be a whole number",
		"design = 'gird'":                          `s.toml:1: design: unknown value "gird"; the nearest is grid`,
		"runs = 99\nrnus = 1":                      `s.toml:2: unknown key "rnus"; the nearest is runs`,
		"[[launch]]\n[[launch]]\n\nwieght = 1":     `s.toml:4: unknown key "wieght"; the nearest is weight`,
		"launch = [{weight = 1}, {weight = nan}]":  "s.toml:1: weight: must be from 0 to 2",
		"[[launch]]\n[launch.draw]\n[launch.drow]": `s.toml:3: unknown key "drow"`,
	} {
		got, err := readAll(text)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("runs = 2\n[[launch]]\nweight = 2\n[launch.draw]\nz.y = [1, [2, 3]]")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := readAll(text); err != nil && !strings.HasPrefix(err.Error(), "s.toml") {
			t.Error(err)
		}
	})
}

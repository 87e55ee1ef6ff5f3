package validate

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the result as JUnit XML: a test case for each rule, skipped
// if no sample exercised it, and one that fails if nothing was checked.
func (r *Result) WriteJUnit(w io.Writer) error {
	suite := junitSuite{Name: "wavesim validate", Cases: []junitCase{{Name: "samples-present", Class: "capture"}}}
	if err := r.emptiness(); err != nil {
		suite.Cases[0].Failure = &junitMessage{Message: err.Error()}
		suite.Failures++
	}
	for _, t := range r.Rules {
		c := junitCase{Name: t.ID, Class: cmp.Or(t.Set, "capture")}
		counts := fmt.Sprintf("%d of %d samples violate: %s", t.Violations, t.Checked, t.Statement)
		switch {
		case t.Failed:
			var lines []string
			for _, e := range t.Examples {
				lines = append(lines, e.String())
			}
			c.Failure = &junitMessage{Message: counts, Text: strings.Join(lines, "\n")}
			suite.Failures++
		case t.Checked == 0:
			c.Skipped = &junitMessage{Message: "no sample exercised this rule"}
			suite.Skipped++
		default:
			c.Output = counts
		}
		suite.Cases = append(suite.Cases, c)
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

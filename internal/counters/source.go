package counters

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"
	"sync"

	"github.com/wavesim/wavesim/sampler/truth"
)

// Values are amounts by name.
type Values = map[string]float64

// A Source gives the counters of one dispatch, or of the mean of several.
type Source struct {
	Target string
	// Facts describe the chip, as package peaks gives them. They may be nil.
	Facts Values
	// Events are those of a simulation, in which one that is absent did not happen. They are nil for a real GPU.
	Events Values
	// Read holds, by BaseName, the counters that a profiler wrote.
	Read Values
}

// Value works out a counter, or an expression in the table's form.
// It reports whether the source has all that this takes. A division by zero gives zero.
func (s *Source) Value(expression string) (value float64, known bool) {
	return s.evaluate(parse(expression))
}

func (s *Source) evaluate(e ast.Expr) (float64, bool) {
	switch e := e.(type) {
	case *ast.Ident:
		return s.named(e.Name)
	case *ast.BasicLit:
		value, err := strconv.ParseFloat(e.Value, 64)
		return value, err == nil
	case *ast.ParenExpr:
		return s.evaluate(e.X)
	case *ast.CallExpr:
		if function, ok := e.Fun.(*ast.Ident); ok && len(e.Args) == 2 {
			return s.combine(functions[function.Name], e.Args[0], e.Args[1])
		}
	case *ast.BinaryExpr:
		return s.combine(operators[e.Op], e.X, e.Y)
	}
	return 0, false
}

type operation func(x, y float64) float64

var (
	functions = map[string]operation{
		"min": func(x, y float64) float64 { return min(x, y) },
		"max": func(x, y float64) float64 { return max(x, y) },
	}
	operators = map[token.Token]operation{
		token.ADD: func(x, y float64) float64 { return x + y },
		token.SUB: func(x, y float64) float64 { return x - y },
		token.MUL: func(x, y float64) float64 { return x * y },
		token.QUO: func(x, y float64) float64 {
			if y == 0 {
				return 0
			}
			return x / y
		},
	}
)

func (s *Source) combine(apply operation, left, right ast.Expr) (float64, bool) {
	x, knowsX := s.evaluate(left)
	y, knowsY := s.evaluate(right)
	if !knowsX || !knowsY || apply == nil {
		return 0, false
	}
	return apply(x, y), true
}

func (s *Source) named(name string) (float64, bool) {
	if value, ok := s.Read[BaseName(name)]; ok {
		return value, true
	}
	if value, ok := s.Facts[name]; ok {
		return value, true
	}
	if c := Lookup(s.Target, name); c != nil && s.Target != "" {
		// What a simulation knows to be zero, a real GPU must have counted.
		if s.Events == nil && !c.Derived {
			return 0, false
		}
		return s.Value(c.Expression)
	}
	return s.Events[name], s.Events != nil && isEvent(name)
}

// isEvent tells an event's name from a counter's, which has capitals.
func isEvent(name string) bool { return name == strings.ToLower(name) }

var parsed sync.Map // of expressions, by their text

// parse returns nil for a text that is no expression.
func parse(text string) ast.Expr {
	kept, ok := parsed.Load(text)
	if !ok {
		kept, _ = parser.ParseExpr(text)
		parsed.Store(text, kept)
	}
	e, _ := kept.(ast.Expr)
	return e
}

func namesIn(expression string) (names []string) {
	for node := range ast.Preorder(parse(expression)) {
		if name, ok := node.(*ast.Ident); ok && functions[name.Name] == nil {
			names = append(names, name.Name)
		}
	}
	return names
}

// OfLaunch returns the source of a simulated launch.
func OfLaunch(c *truth.Counters) *Source {
	return &Source{Target: c.Target, Facts: c.Chip, Events: c.Events}
}

// Add adds the events of another launch on the same chip.
func (s *Source) Add(c *truth.Counters) {
	if s.Events == nil {
		s.Target, s.Facts, s.Events = c.Target, c.Chip, Values{}
	}
	for name, amount := range c.Events {
		s.Events[name] += amount
	}
}

// Values works out those of some counters that the source can. It is nil if there are none.
func (s *Source) Values(names []string) (values Values) {
	for _, name := range names {
		if value, known := s.named(name); known {
			if values == nil {
				values = Values{}
			}
			values[name] = value
		}
	}
	return values
}

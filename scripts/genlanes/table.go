package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A value is one node of a kernel's expression: a primitive applied to args, or a constant.
type value struct {
	primitive *primitive
	args      []*value
	wide      bool
	bits      uint64
	// literal is the text of a constant whose use has yet to give it a width.
	literal string
}

// repeated returns 64 bits of a vector that has a constant in every lane.
func (v *value) repeated() uint64 {
	if v.wide {
		return v.bits
	}
	return v.bits | v.bits<<32
}

// A kernel is one exported function of the table. Its outputs may be nil.
type kernel struct {
	name, doc           string
	low, high, out, odd *value
}

// order lists the values that k needs, each after its arguments.
func (k *kernel) order() []*value {
	var list []*value
	seen := map[*value]bool{nil: true}
	var visit func(*value)
	visit = func(v *value) {
		if seen[v] {
			return
		}
		seen[v] = true
		// Constants come last, so that they hold no register while the rest is computed.
		for _, constants := range []bool{false, true} {
			for _, arg := range v.args {
				if (arg.primitive == nil) == constants {
					visit(arg)
				}
			}
		}
		list = append(list, v)
	}
	for _, v := range k.outputs() {
		visit(v)
	}
	return list
}

// uses counts the times that each value is an argument or an output.
func (k *kernel) uses() map[*value]int {
	uses := map[*value]int{}
	for _, v := range k.outputs() {
		uses[v]++
	}
	for _, v := range k.order() {
		for _, arg := range v.args {
			uses[arg]++
		}
	}
	return uses
}

func (k *kernel) outputs() []*value { return []*value{k.low, k.high, k.out, k.odd} }

// isImmediate reports whether a constant is part of an instruction, and so needs no register.
func (k *kernel) isImmediate(v *value) bool {
	return slices.ContainsFunc(k.order(), func(user *value) bool {
		i := slices.Index(user.args, v)
		return i >= 0 && user.primitive.parameters[i] == 'i'
	})
}

type reader struct {
	files  *token.FileSet
	macros map[string]*ast.FuncDecl
}

type scope map[string]*value

func readTable(name string) []*kernel {
	r := reader{token.NewFileSet(), map[string]*ast.FuncDecl{}}
	file, err := parser.ParseFile(r.files, name, nil, parser.ParseComments)
	if err != nil {
		log.Fatal(err)
	}
	var exported []*ast.FuncDecl
	for _, decl := range file.Decls {
		if f := decl.(*ast.FuncDecl); f.Name.IsExported() {
			exported = append(exported, f)
		} else {
			r.macros[f.Name.Name] = f
		}
	}
	var kernels []*kernel
	for _, f := range exported {
		kernels = append(kernels, r.kernel(f))
	}
	return kernels
}

func (r *reader) kernel(f *ast.FuncDecl) *kernel {
	names := scope{"flag": r.apply(f, "flag")}
	for _, source := range []string{"a", "b", "c"} {
		names[source], names[source+"h"] = r.apply(f, source), r.apply(f, source+"h")
		names[strings.ToUpper(source)] = r.apply(f, "join", names[source], names[source+"h"])
	}
	r.run(f, names)
	if whole := names["D"]; whole != nil {
		names["d"], names["dh"] = r.apply(f, "low", whole), r.apply(f, "high", whole)
	}
	return &kernel{f.Name.Name, f.Doc.Text(), names["d"], names["dh"], names["out"], names["odd"]}
}

// run evaluates f's assignments into names, and returns what f returns.
func (r *reader) run(f *ast.FuncDecl, names scope) *value {
	for _, statement := range f.Body.List {
		switch s := statement.(type) {
		case *ast.AssignStmt:
			names[s.Lhs[0].(*ast.Ident).Name] = r.evaluate(s.Rhs[0], names)
		case *ast.ReturnStmt:
			return r.evaluate(s.Results[0], names)
		}
	}
	return nil
}

func (r *reader) evaluate(expr ast.Expr, names scope) *value {
	switch e := expr.(type) {
	case *ast.ParenExpr:
		return r.evaluate(e.X, names)
	case *ast.BasicLit:
		return &value{literal: e.Value}
	case *ast.Ident:
		if v := names[e.Name]; v != nil {
			return v
		}
	case *ast.UnaryExpr:
		if literal, ok := e.X.(*ast.BasicLit); ok && e.Op == token.SUB {
			return &value{literal: "-" + literal.Value}
		}
		if e.Op == token.XOR {
			return r.apply(e, "^", r.evaluate(e.X, names), &value{literal: "0xffffffffffffffff"})
		}
	case *ast.BinaryExpr:
		return r.apply(e, e.Op.String(), r.evaluate(e.X, names), r.evaluate(e.Y, names))
	case *ast.CallExpr:
		return r.call(e, names)
	}
	r.fail(expr, "cannot evaluate this")
	return nil
}

func (r *reader) call(e *ast.CallExpr, names scope) *value {
	name := e.Fun.(*ast.Ident).Name
	args := make([]*value, len(e.Args))
	for i, arg := range e.Args {
		args[i] = r.evaluate(arg, names)
	}
	macro := r.macros[name]
	if macro == nil {
		return r.apply(e, name, args...)
	}
	inner := scope{}
	for i, parameter := range macro.Type.Params.List {
		inner[parameter.Type.(*ast.Ident).Name] = args[i]
	}
	return r.run(macro, inner)
}

// apply picks the first primitive of that name which accepts args.
func (r *reader) apply(at ast.Node, name string, args ...*value) *value {
	for i := range primitives {
		p := &primitives[i]
		if p.name != name || !p.accepts(args) {
			continue
		}
		v := &value{primitive: p, wide: p.result == 'w'}
		for i, arg := range args {
			if arg.literal != "" {
				arg = r.constant(at, arg.literal, p.parameters[i] == 'w')
			}
			v.args = append(v.args, arg)
		}
		return v
	}
	r.fail(at, "no primitive "+name+" takes these arguments")
	return nil
}

func (r *reader) constant(at ast.Node, text string, wide bool) *value {
	bits, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil {
			r.fail(at, err.Error())
		}
		if bits = math.Float64bits(x); !wide {
			bits = uint64(math.Float32bits(float32(x)))
		}
	}
	if !wide {
		bits &= math.MaxUint32
	}
	return &value{wide: wide, bits: bits}
}

func (r *reader) fail(at ast.Node, why string) {
	log.Fatalf("%v: %s", r.files.Position(at.Pos()), why)
}

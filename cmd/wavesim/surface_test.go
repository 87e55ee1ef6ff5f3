package main

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"golang.org/x/tools/go/packages"

	"github.com/wavesim/wavesim/fixtures"
	"github.com/wavesim/wavesim/internal/gpu/chip"
	"github.com/wavesim/wavesim/validate"
)

const (
	modulePath  = "github.com/wavesim/wavesim"
	surfacePath = "testdata/released.txt"
)

var update = flag.Bool("update", false, "add what is new to "+surfacePath)

// A program may rely on each line of the listing, so lines are only ever added. go generate does that.
func TestReleasedSurface(t *testing.T) {
	today := slices.Concat(goSurface(t), commandSurface(t), cSurface(t))
	slices.Sort(today)
	expectAll(t, surfacePath, today, strings.Split(strings.TrimSpace(string(contents(t, surfacePath))), "\n"))
	if *update && !t.Failed() {
		check(t, os.WriteFile(surfacePath, []byte(strings.Join(today, "\n")+"\n"), 0o666))
	}
}

func goSurface(t *testing.T) (lines []string) {
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName, Dir: checkout}, "./...")
	check(t, err)
	var paths []string
	for _, p := range all {
		if p.Name != "main" && !strings.Contains(p.PkgPath+"/", "/internal/") {
			paths = append(paths, p.PkgPath)
		}
	}
	public, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: checkout}, paths...)
	check(t, err)
	for _, p := range public {
		for _, name := range p.Types.Scope().Names() {
			for _, line := range declarations(p.Types.Scope().Lookup(name)) {
				if strings.Contains(line, "internal/") {
					t.Errorf("%s shows an internal type: %s", p.PkgPath, line)
				}
				lines = append(lines, "go "+strings.TrimPrefix(p.PkgPath, modulePath+"/")+": "+line)
			}
		}
	}
	return lines
}

// declarations has a line for an exported object, and one for each of its fields and methods.
func declarations(object types.Object) []string {
	if !object.Exported() {
		return nil
	}
	spell := func(t types.Type) string {
		return types.TypeString(t, func(p *types.Package) string {
			if p == object.Pkg() {
				return ""
			}
			return strings.TrimPrefix(p.Path(), modulePath+"/")
		})
	}
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %v", object.Name(), spell(object.Type()), object.Val())}
	case *types.Var:
		return []string{"var " + object.Name() + " " + spell(object.Type())}
	case *types.Func:
		return []string{"func " + object.Name() + signature(object, spell)}
	}
	name := object.Name()
	lines := []string{"type " + spell(object.Type()) + " " + spell(object.Type().Underlying())}
	if fields, ok := object.Type().Underlying().(*types.Struct); ok {
		lines[0] = "type " + spell(object.Type()) + " struct"
		for i := range fields.NumFields() {
			if f := fields.Field(i); f.Exported() {
				kind := map[bool]string{false: "field", true: "embedded"}[f.Embedded()]
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s.%s %s %s", kind, name, f.Name(), spell(f.Type()), fields.Tag(i))))
			}
		}
	}
	for m := range types.Unalias(object.Type()).(*types.Named).Methods() {
		if _, isPointer := m.Signature().Recv().Type().(*types.Pointer); m.Exported() {
			lines = append(lines, fmt.Sprintf("method (%s%s).%s%s", map[bool]string{true: "*"}[isPointer], name, m.Name(), signature(m, spell)))
		}
	}
	return lines
}

// signature leaves out the names of parameters, which no caller sees.
func signature(f *types.Func, spell func(types.Type) string) string {
	list := func(tuple *types.Tuple) (spelt []string) {
		for v := range tuple.Variables() {
			spelt = append(spelt, spell(v.Type()))
		}
		return spelt
	}
	s, generic := f.Signature(), ""
	for p := range s.TypeParams().TypeParams() {
		generic += "[" + p.Obj().Name() + " " + spell(p.Constraint()) + "]"
	}
	params := list(s.Params())
	if s.Variadic() {
		params[len(params)-1] = "..." + strings.TrimPrefix(params[len(params)-1], "[]")
	}
	return fmt.Sprintf("%s(%s) (%s)", generic, strings.Join(params, ", "), strings.Join(list(s.Results()), ", "))
}

// commandSurface has the commands, their flags, and the names that those take.
// Numeric defaults are left out, since limits may rise.
func commandSurface(t *testing.T) (lines []string) {
	for _, cmd := range commandsBelow(rootCommand()) {
		lines = append(lines, cmd.CommandPath())
		cmd.InitDefaultVersionFlag()
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			line := fmt.Sprintf("%s --%s %s", cmd.CommandPath(), f.Name, f.Value.Type())
			if !strings.Contains(f.Value.Type(), "int") {
				line += fmt.Sprintf(" default %q", f.DefValue)
			}
			if f.NoOptDefVal != "" {
				line += fmt.Sprintf(" alone %q", f.NoOptDefVal)
			}
			if lines = append(lines, line); f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name))
			}
		})
	}
	for _, name := range chip.Names {
		lines = append(lines, "name: chip "+name)
	}
	c, err := chip.Load("mi300x")
	check(t, err)
	for _, p := range c.Parameters() {
		// A parameter's choices have a line each, so that more can be added.
		units := []string{p.Unit}
		if p.Choice != "" {
			units = strings.Split(p.Unit, " or ")
		}
		for _, unit := range units {
			lines = append(lines, fmt.Sprintf("name: chip parameter %s (%s)", p.Key, unit))
		}
	}
	for _, f := range fixtures.All() {
		lines = append(lines, "name: kernel "+f.Name)
	}
	for _, name := range validate.BuiltinNames() {
		lines = append(lines, "name: rule set "+name)
	}
	return lines
}

func cSurface(t *testing.T) (lines []string) {
	version := ""
	for _, match := range regexp.MustCompile(`(VERSION|SYMBOL)\((.*?)\)`).FindAllSubmatch(contents(t, filepath.Join(checkout, "cmd/libamdhip64/symbols.h")), -1) {
		if string(match[1]) == "VERSION" {
			version = string(match[2])
		} else {
			lines = append(lines, fmt.Sprintf("c libamdhip64: %s@%s", match[2], version))
		}
	}
	for _, match := range regexp.MustCompile(`//export \w+\nfunc (.*) {`).FindAllSubmatch(contents(t, filepath.Join(checkout, "cmd/libremu/main.go")), -1) {
		lines = append(lines, fmt.Sprintf("c libremu: %s", match[1]))
	}
	return lines
}

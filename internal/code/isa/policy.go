package isa

import (
	"fmt"
	"slices"
	"strings"
)

// Scope is how far a gfx12 memory access must be coherent.
type Scope uint8

// The scopes.
const (
	ScopeCU Scope = iota
	ScopeSE
	ScopeDevice
	ScopeSystem
)

var scopeNames = []string{"SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"}

// hintNames are the temporal hints of each kind of access. One value has another name at system scope.
var hintNames = map[string][]string{
	"LOAD":   {"RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"},
	"STORE":  {"RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"},
	"ATOMIC": {"RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "CASCADE_RT", "CASCADE_NT", "CASCADE_NT"},
}

const hintBypass, hintCascade = 3, 4

// NonTemporal reports whether the instruction asks the nearest caches not to keep its data.
func (in *Inst) NonTemporal() bool {
	return in.SLC || in.Hint != 0 && strings.HasPrefix(hintName(in.Op, in.Hint, in.Scope), "NT")
}

// CascadesAndReturns reports whether an atomic has both hints, for which LLVM has no name.
func (in *Inst) CascadesAndReturns() bool { return in.GLC && in.Hint >= hintCascade }

func accessKind(op *Opcode) string {
	switch name := op.Name; {
	case strings.Contains(name, "atomic"):
		return "ATOMIC"
	case strings.Contains(name, "store") || strings.HasPrefix(name, "tensor_s"):
		return "STORE"
	}
	return "LOAD"
}

func hintName(op *Opcode, hint uint8, scope Scope) string {
	switch kind := accessKind(op); {
	case kind != "ATOMIC" && hint == hintBypass && scope == ScopeSystem:
		return "BYPASS"
	case int(hint) >= len(hintNames[kind]), kind == "ATOMIC" && hint >= hintCascade && scope < ScopeDevice:
		return fmt.Sprintf("%#x", hint)
	default:
		return hintNames[kind][hint]
	}
}

// The policy field holds the scope, and above it the hint.
var policyAccessor = accessor{
	get: func(in *Inst) uint32 { return uint32(in.Scope) | uint32(in.Hint)<<2 },
	set: func(in *Inst, value uint32) {
		in.Scope, in.Hint = Scope(value&3), uint8(value>>2)
		in.GLC = in.Hint&1 != 0 && accessKind(in.Op) == "ATOMIC"
	},
}

var cachePolicy = syntax{keys: []string{"th", "scope"}, write: writePolicy, read: readPolicy, inParts: true}

func writePolicy(text []byte, m *modifier, value uint32) []byte {
	var parts []string
	scope, hint := Scope(value&3), uint8(value>>2)
	switch kind := accessKind(m.op); {
	case int(hint) >= len(hintNames[kind]):
		parts = append(parts, "th:"+hintName(m.op, hint, scope))
	case hint != 0:
		parts = append(parts, "th:TH_"+kind+"_"+hintName(m.op, hint, scope))
	}
	if scope != ScopeCU {
		parts = append(parts, "scope:"+scopeNames[scope])
	}
	return append(text, strings.Join(parts, " ")...)
}

func readPolicy(p *parser, m *modifier, key string, old uint32) (uint32, error) {
	if err := p.Expect(":"); err != nil {
		return 0, err
	}
	if key == "scope" {
		scope, err := p.oneOf(scopeNames)
		return old&^3 | scope, err
	}
	start, kind := p.Pos(), accessKind(m.op)
	word := p.Ident()
	name, ofKind := strings.CutPrefix(word, "TH_"+kind+"_")
	hint := slices.Index(hintNames[kind], name)
	switch {
	case word == "TH_DEFAULT":
		hint = 0
	case ofKind && kind == "ATOMIC" && name == "RT_RETURN":
		hint = 1
	case ofKind && kind != "ATOMIC" && name == "BYPASS":
		hint = hintBypass
	case !ofKind || hint < 0:
		return 0, p.ErrorAt(start, "%s takes a hint such as TH_%s_NT, not %.60q", m.op.Name, kind, word)
	}
	return old&3 | uint32(hint)<<2, nil
}

package asm

import (
	"strconv"
	"strings"

	"github.com/wavesim/wavesim/internal/code/isa/expr"
)

// readKeyword consumes the NAME= that may start an argument, and returns the name.
func readKeyword(s *expr.Scanner) string {
	start := s.Pos()
	if name := s.Ident(); name != "" && !s.Accept("==") && s.Accept("=") {
		return name
	}
	s.Seek(start)
	return ""
}

// readArgument reads one argument of a macro or .irp, and returns the text that it stands for.
func (a *assembler) readArgument(s *expr.Scanner, vararg bool) (string, error) {
	if a.altMacro {
		if s.Accept("%") {
			n, err := s.Int()
			return strconv.FormatInt(n, 10), err
		}
		if text, found := readAngled(s); found {
			return text, nil
		}
	}
	if vararg {
		return takeRest(s), nil
	}
	return readPlainArgument(s)
}

// readAngled consumes <text>, in which ! escapes the next character.
func readAngled(s *expr.Scanner) (_ string, found bool) {
	rest := s.Rest()
	if len(rest) < 2 || rest[0] != '<' || strings.Contains("<=>", rest[1:2]) { // <<, <= and <> are operators
		return "", false
	}
	var text []byte
	for i := 1; i < len(rest); i++ {
		if rest[i] == '>' {
			s.Seek(s.Pos() + i + 1)
			return string(text), true
		}
		if rest[i] == '!' && i+1 < len(rest) {
			i++
		}
		text = append(text, rest[i])
	}
	return "", false
}

// readPlainArgument reads up to a comma, or a space that is not beside an operator.
// Parentheses protect both, but square brackets do not. Strings lose their quotes.
func readPlainArgument(s *expr.Scanner) (string, error) {
	var text strings.Builder
	start, rest := s.Pos(), s.Rest()
	end := start + len(rest)
	depth, afterOperator := 0, false
	for rest != "" && (depth > 0 || rest[0] != ',') {
		if next := strings.TrimLeft(rest, " \t"); depth == 0 && next != rest {
			rest = next
			if !afterOperator && !isOperator(firstToken(rest)) {
				break
			}
			continue
		}
		token := firstToken(rest)
		switch {
		case token == "(":
			depth++
		case token == ")" && depth > 0:
			depth--
		}
		text.WriteString(unquoted(token))
		rest, afterOperator = rest[len(token):], isOperator(token)
	}
	if depth > 0 {
		return "", s.ErrorAt(start, "this argument has a ( without its )")
	}
	s.Seek(end - len(rest))
	return text.String(), nil
}

// firstToken returns the word, the quoted text or else the byte that text starts with.
func firstToken(text string) string {
	switch {
	case text == "":
		return ""
	case text[0] == '"' || text[0] == '\'':
		return text[:quotedLength(text)]
	}
	return text[:max(expr.WordLength(text), 1)]
}

// isOperator has LLVM's list of what joins an argument across spaces, which lacks %.
func isOperator(token string) bool {
	return len(token) == 1 && strings.Contains("+-*/&|^<>=!~.", token)
}

func unquoted(text string) string {
	if len(text) > 1 && text[0] == '"' && quotedLength(text) == len(text) {
		return text[1 : len(text)-1]
	}
	return text
}

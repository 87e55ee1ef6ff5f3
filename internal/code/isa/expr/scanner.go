package expr

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Scanner reads one statement from left to right. Every method first skips
// white space, and every error is an *Error.
type Scanner struct {
	text    string
	pos     int
	terms   int
	symbols Symbols
}

// NewScanner scans text, which holds no comments. symbols may be nil.
func NewScanner(text string, symbols Symbols) *Scanner {
	if symbols == nil {
		symbols = noSymbols{}
	}
	return &Scanner{text: text, symbols: symbols}
}

// Pos is the byte offset of the next token.
func (s *Scanner) Pos() int {
	for s.pos < len(s.text) && isSpace(s.text[s.pos]) {
		s.pos++
	}
	return s.pos
}

// Seek moves to an offset that Pos returned.
func (s *Scanner) Seek(pos int) { s.pos = pos }

// Rest is the text from the next token on.
func (s *Scanner) Rest() string { return s.text[s.Pos():] }

// Done reports whether nothing is left.
func (s *Scanner) Done() bool { return s.Pos() == len(s.text) }

// Peek is the first byte of the next token, or 0 at the end.
func (s *Scanner) Peek() byte {
	if s.Done() {
		return 0
	}
	return s.text[s.pos]
}

// Accept consumes the given punctuation if it comes next.
func (s *Scanner) Accept(token string) bool {
	found := strings.HasPrefix(s.Rest(), token)
	if found {
		s.pos += len(token)
	}
	return found
}

// Expect consumes the given punctuation, which must come next.
func (s *Scanner) Expect(token string) error {
	if !s.Accept(token) {
		return s.Unexpected(strconv.Quote(token))
	}
	return nil
}

// Ident consumes an identifier, and returns "" if none comes next.
func (s *Scanner) Ident() string {
	if isDigit(s.Peek()) {
		return ""
	}
	return s.word()
}

// AcceptIdent consumes the given identifier if it comes next.
func (s *Scanner) AcceptIdent(name string) bool {
	start := s.pos
	if s.Ident() == name {
		return true
	}
	s.pos = start
	return false
}

func (s *Scanner) word() string {
	start := s.Pos()
	s.pos += WordLength(s.text[start:])
	return s.text[start:s.pos]
}

// WordLength is the length of the name or number that text starts with, or 0.
func WordLength(text string) int {
	n := 0
	for n < len(text) && isWordByte(text[n]) {
		n++
	}
	return n
}

var floatSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(0[xX][[:xdigit:]]*\.?[[:xdigit:]]*[pP][-+]?\d+|(\d+\.\d*|\.\d+)([eE][-+]?\d+)?|\d+[eE][-+]?\d+)`)
})

// Float consumes a floating-point number and its sign, if one comes next. An
// integer is not one.
func (s *Scanner) Float() (float64, bool) {
	start := s.pos
	sign := 1.0
	if s.Accept("-") {
		sign = -1
	}
	if c := s.Peek(); isDigit(c) || c == '.' {
		text := floatSyntax().FindString(s.Rest())
		if f, err := strconv.ParseFloat(text, 64); err == nil || math.IsInf(f, 0) {
			s.pos += len(text)
			return math.Copysign(f, sign), true
		}
	}
	s.pos = start
	return 0, false
}

// Quoted consumes a string in double quotes, and returns its bytes.
func (s *Scanner) Quoted() (string, error) {
	if s.Peek() != '"' {
		return "", s.Unexpected("a string in double quotes")
	}
	return s.delimited('"')
}

func (s *Scanner) delimited(quote byte) (string, error) {
	start := s.pos
	var text []byte
	for s.pos++; s.pos < len(s.text); {
		c := s.text[s.pos]
		s.pos++
		if c == quote {
			return string(text), nil
		}
		if c == '\\' && s.pos < len(s.text) {
			var err error
			if c, err = s.escape(); err != nil {
				return "", err
			}
		}
		text = append(text, c)
	}
	return "", s.ErrorAt(start, "the closing quote is missing")
}

// escape reads what follows a backslash.
func (s *Scanner) escape() (byte, error) {
	const letters, meanings = `bfnrt"'\`, "\b\f\n\r\t\"'\\"
	start := s.pos
	if i := strings.IndexByte(letters, s.text[s.pos]); i >= 0 {
		s.pos++
		return meanings[i], nil
	}
	base, limit := 8, 3
	if s.text[s.pos]|0x20 == 'x' {
		base, limit = 16, len(s.text)
		s.pos++
	}
	var value byte
	count := 0
	for ; count < limit && s.pos < len(s.text); count++ {
		digit, err := strconv.ParseUint(s.text[s.pos:s.pos+1], base, 8)
		if err != nil {
			break
		}
		value = value*byte(base) + byte(digit)
		s.pos++
	}
	if count == 0 {
		return 0, s.ErrorAt(start-1, "unknown escape sequence")
	}
	return value, nil
}

// Errorf returns an error at the next token.
func (s *Scanner) Errorf(format string, args ...any) error {
	return s.ErrorAt(s.Pos(), format, args...)
}

// ErrorAt returns an error at an offset that Pos returned.
func (s *Scanner) ErrorAt(pos int, format string, args ...any) error {
	return &Error{Column: pos + 1, Message: fmt.Sprintf(format, args...)}
}

// Unexpected returns an error that contrasts the next token with what was wanted.
func (s *Scanner) Unexpected(wanted string) error {
	if s.Done() {
		return s.Errorf("expected %s before the end of the line", wanted)
	}
	start := s.pos
	found := s.word()
	s.pos = start
	if found == "" {
		return s.Errorf("expected %s, found %.1q", wanted, s.Rest())
	}
	return s.Errorf("expected %s, found %.40q", wanted, found)
}

func isSpace(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' }
func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordByte(c byte) bool {
	return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c == '.' || c == '$'
}

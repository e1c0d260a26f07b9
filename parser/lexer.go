package parser

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	semicolon
	word
	quotedName
	text      // '...' or r'...'
	hexString // X'...'
	number
	parameter // ? or $1; :name is two tokens, as STRUCT<a:INT> must be
	symbol
	comment
	illegal
)

type token struct {
	kind       tokenKind
	unclosed   bool // a quote or comment that runs to the end of the text
	start, end int32
	partner    int32 // for an opening bracket, the index of the closing one
}

// lexer splits any text into tokens and never fails.
type lexer struct {
	src    string
	offset int
}

// symbols lists longer spellings first. Shifts to the right are left as single > signs, which
// may close nested types.
var symbols = []string{"<=>", "<=", ">=", "<>", "!=", "!<", "!>", "==", "<<", "||", "::", "=>", "->", ":=", "//"}

func (l *lexer) next() token {
	l.offset += span(l.src[l.offset:], isSpace)
	rest := l.src[l.offset:]
	kind, size := measure(rest)
	t := token{kind: kind, start: int32(l.offset), unclosed: size < 0}
	if t.unclosed {
		size = len(rest)
	}
	l.offset += size
	t.end = int32(l.offset)
	return t
}

// measure gives the kind and size of the token that starts s. The size is -1 if it is not closed.
func measure(s string) (tokenKind, int) {
	if s == "" {
		return endOfText, 0
	}
	first, second := s[0], byteAt(s, 1)
	switch {
	case first == ',' || first == '(' || first == ')':
		return symbol, 1
	case first == '\'':
		return text, quoted(s, 0, backslashEscapes)
	case first == '"' || first == '`':
		return quotedName, quoted(s, 0, doubledQuotes)
	case (first == 'r' || first == 'R') && (second == '\'' || second == '"'):
		return text, quoted(s, 1, noEscapes)
	case (first == 'x' || first == 'X') && second == '\'':
		return hexString, quoted(s, 1, noEscapes)
	case isDigit(rune(first)) || first == '.' && isDigit(rune(second)):
		return measureNumber(s)
	case first == '-' && second == '-':
		return comment, span(s, func(r rune) bool { return r != '\n' && r != '\r' })
	case first == '/' && second == '*':
		return comment, blockComment(s)
	case first == ';':
		return semicolon, 1
	case first == '?':
		return parameter, 1
	case first == '$' && isDigit(rune(second)):
		return parameter, 1 + span(s[1:], isDigit)
	}
	if size := span(s, isWordRune); size > 0 {
		return word, size
	}
	for _, long := range symbols {
		if strings.HasPrefix(s, long) {
			return symbol, len(long)
		}
	}
	if strings.IndexByte("[]{}.+-*/%=<>!~&|^:", first) >= 0 {
		return symbol, 1
	}
	_, size := utf8.DecodeRuneInString(s)
	return illegal, size
}

type escapes uint8

const (
	noEscapes escapes = iota
	doubledQuotes
	backslashEscapes // and doubled quotes
)

// quoted measures up to the quote that closes the one at s[open].
func quoted(s string, open int, mode escapes) int {
	quote := s[open]
	for i := open + 1; i < len(s); i++ {
		switch {
		case s[i] == '\\' && mode == backslashEscapes:
			i++
		case s[i] != quote:
		case mode != noEscapes && byteAt(s, i+1) == quote:
			i++
		default:
			return i + 1
		}
	}
	return -1
}

// blockComment measures a comment. Comments nest, as in Spark.
func blockComment(s string) int {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// measureNumber also finds the names that start with digits, such as 2024_sales.
func measureNumber(s string) (tokenKind, int) {
	digits := span(s, isDigit)
	size := digits
	if byteAt(s, size) == '.' {
		size += 1 + span(s[size+1:], isDigit)
	}
	if e := byteAt(s, size); e == 'e' || e == 'E' {
		exponent := size + 1
		if sign := byteAt(s, exponent); sign == '+' || sign == '-' {
			exponent++
		}
		if n := span(s[exponent:], isDigit); n > 0 {
			size = exponent + n
		}
	}
	suffix := s[size : size+span(s[size:], isWordRune)]
	size += len(suffix)
	if _, known := numberSuffixes[strings.ToUpper(suffix)]; !known && suffix != "" && span(s, isWordRune) == size {
		return word, size
	}
	return number, size
}

// span measures the prefix of s whose characters all pass the test.
func span(s string, test func(rune) bool) int {
	for i, r := range s {
		if !test(r) {
			return i
		}
	}
	return len(s)
}

func byteAt(s string, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' }

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || isDigit(r) || r == '_'
	}
	return unicode.In(r, unicode.L, unicode.M, unicode.N)
}

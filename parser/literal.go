package parser

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/winsql/winsql/parser/ast"
)

var (
	numberSuffixes = map[string]ast.LiteralKind{
		"Y": ast.TinyIntLit, "S": ast.SmallIntLit, "L": ast.BigIntLit,
		"BD": ast.DecimalLit, "F": ast.FloatLit, "D": ast.DoubleLit,
	}
	typedLiterals = map[string]ast.LiteralKind{
		"DATE": ast.DateLit, "TIMESTAMP": ast.TimestampLit, "TIMESTAMP_NTZ": ast.TimestampLit,
		"TIMESTAMP_LTZ": ast.TimestampLit, "TIMESTAMPTZ": ast.TimestampLit, "DATETIME": ast.TimestampLit,
	}
)

// constant reads a literal, an interval or a parameter, or returns nil.
func (p *parser) constant() ast.Expr {
	t, key := p.peek(), p.key(0)
	switch {
	case p.atNumber():
		return p.number()
	case t.kind == text:
		if p.atBareInterval(1, "::") {
			node := p.intervalText()
			p.expect("::", "INTERVAL")
			return node
		}
		return &ast.Literal{At: t.at(), Kind: ast.StringLit, Text: p.text("text")}
	case t.kind == hexString:
		return p.binaryString()
	case p.atParam(0):
		return p.param()
	case key == "NULL":
		return &ast.Literal{At: p.take().at()}
	case key == "TRUE" || key == "FALSE":
		return &ast.Literal{At: p.take().at(), Kind: ast.BoolLit, Text: strings.ToLower(key)}
	case key == "INTERVAL" && (p.ahead(1).kind == text || p.atQuantity(1)):
		return p.interval()
	case t.kind == word && p.ahead(1).kind == text:
		if kind, ok := typedLiterals[key]; ok {
			return &ast.Literal{At: p.take().at(), Kind: kind, Text: p.text("text")}
		}
		if key == "TIME" {
			fail(unsupported(t, "the TIME type"))
		}
	}
	return nil
}

// atNumber reports whether a number comes next. Its minus sign is part of it, or the least BIGINT
// could not be written.
func (p *parser) atNumber() bool {
	return p.peek().kind == number || p.key(0) == "-" && p.ahead(1).kind == number
}

func (p *parser) number() *ast.Literal {
	literal := &ast.Literal{At: p.here(), Kind: ast.IntegerLit}
	negative := p.accept("-")
	key, t := p.key(0), p.take()
	digits := strings.TrimRightFunc(key, func(r rune) bool { return !isDigit(r) && r != '.' })
	if strings.Contains(digits, "E") {
		literal.Kind = ast.DoubleLit
	} else if strings.Contains(digits, ".") {
		literal.Kind = ast.DecimalLit
	}
	kind, known := numberSuffixes[key[len(digits):]]
	whole := kind == ast.TinyIntLit || kind == ast.SmallIntLit || kind == ast.BigIntLit
	if len(digits) < len(key) && !known || whole && literal.Kind != ast.IntegerLit || !isNumeral(digits) {
		failAt(t, "%s is not a number", p.describe(t))
	}
	if known {
		literal.Kind = kind
	}
	if literal.Text = p.spelling(t)[:len(digits)]; negative {
		literal.Text = "-" + literal.Text
	}
	return literal
}

// isNumeral rules out a number token with letters amid its digits, such as 1.5x2.
func isNumeral(digits string) bool {
	mantissa, exponent, _ := strings.Cut(digits, "E")
	return strings.Trim(mantissa, "0123456789.") == "" && strings.Trim(exponent, "0123456789+-") == ""
}

// count reads a plain whole number, such as the precision of a type.
func (p *parser) count(what string) int {
	n, err := strconv.ParseInt(p.key(0), 10, 32)
	if err != nil {
		p.expected(what)
	}
	p.take()
	return int(n)
}

func (p *parser) binaryString() *ast.Literal {
	t := p.take()
	digits := p.src[t.start+2 : t.end-1]
	value, err := hex.DecodeString(strings.Repeat("0", len(digits)%2) + digits)
	if err != nil {
		failAt(t, "a binary literal takes only hexadecimal digits")
	}
	return &ast.Literal{At: t.at(), Kind: ast.BinaryLit, Text: string(value)}
}

// text reads a string. As in Spark, adjacent strings are one.
func (p *parser) text(what string) string { return p.joinStrings(what, unescape) }

// filePath reads a string whose backslashes stand for themselves.
func (p *parser) filePath() string {
	return p.joinStrings("a path in single quotes", func(s string) string { return strings.ReplaceAll(s, "''", "'") })
}

func (p *parser) joinStrings(what string, decode func(string) string) string {
	if p.peek().kind != text {
		p.expected(what)
	}
	parts := make([]string, 0, 1)
	for p.peek().kind == text {
		if s := p.spelling(p.take()); s[0] == '\'' {
			parts = append(parts, decode(s[1:len(s)-1]))
		} else {
			parts = append(parts, s[2:len(s)-1])
		}
	}
	return strings.Join(parts, "")
}

var simpleEscapes = map[byte]rune{
	'0': 0, 'b': '\b', 'n': '\n', 'r': '\r', 't': '\t', 'Z': 0x1A, '\\': '\\', '\'': '\'', '"': '"',
}

// unescape resolves Spark's escapes. An unknown one keeps its backslash, so '\d' is a pattern.
func unescape(s string) string {
	if !strings.ContainsAny(s, `\'`) {
		return s
	}
	out := make([]byte, 0, len(s))
	for s != "" {
		r, size := escape(s)
		if size == 0 {
			out, s = append(out, s[0]), s[1:]
			continue
		}
		if utf16.IsSurrogate(r) {
			if low, more := escape(s[size:]); utf16.DecodeRune(r, low) != utf8.RuneError {
				r, size = utf16.DecodeRune(r, low), size+more
			}
		}
		out, s = utf8.AppendRune(out, r), s[size:]
	}
	return string(out)
}

// escape returns the character and the size of the escape that starts s, or a size of zero.
func escape(s string) (rune, int) {
	if strings.HasPrefix(s, "''") {
		return '\'', 2
	}
	if byteAt(s, 0) != '\\' {
		return 0, 0
	}
	var start, end, base int
	switch byteAt(s, 1) {
	case 'u':
		start, end, base = 2, 6, 16
	case 'U':
		start, end, base = 2, 10, 16
	case '0', '1':
		start, end, base = 1, 4, 8
	}
	if end > 0 && end <= len(s) {
		if code, err := strconv.ParseUint(s[start:end], base, 31); err == nil {
			return rune(code), end
		}
	}
	if r, ok := simpleEscapes[byteAt(s, 1)]; ok {
		return r, 2
	}
	return 0, 0
}

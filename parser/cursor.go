package parser

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

// cursor reads the tokens of one statement at a time.
type cursor struct {
	lexer
	upper     string  // src with its ASCII letters in upper case
	tokens    []token // the last is a semicolon or the end of the text
	i         int     // the next token
	bareAlias int     // the token after the latest alias written without AS
}

func newCursor(text string) cursor {
	var upper strings.Builder
	upper.Grow(len(text))
	for _, b := range []byte(text) {
		if 'a' <= b && b <= 'z' {
			b -= 'a' - 'A'
		}
		upper.WriteByte(b)
	}
	return cursor{lexer: lexer{src: text}, upper: upper.String(), tokens: make([]token, 0, min(len(text)/3+2, 1024))}
}

// nextStatement tokenises up to the next semicolon. It reports false after the last statement.
func (c *cursor) nextStatement() bool {
	if n := len(c.tokens); n > 0 && c.tokens[n-1].kind == endOfText {
		return false
	}
	c.tokens, c.i, c.bareAlias = c.tokens[:0], 0, -1
	open := make([]int, 0, 16)
	for {
		t := c.next()
		c.checkToken(t)
		if t.kind == comment {
			continue
		}
		c.tokens = append(c.tokens, t)
		switch t.kind {
		case symbol:
			open = c.matchBracket(open)
		case semicolon, endOfText:
			if len(open) > 0 {
				t = c.tokens[open[len(open)-1]]
				failAt(t, "%q is never closed", c.spelling(t))
			}
			return true
		}
	}
}

func (c *cursor) checkToken(t token) {
	switch {
	case t.unclosed && t.kind == comment:
		failAt(t, "the comment is never closed")
	case t.unclosed:
		failAt(t, "the quote is never closed")
	case t.kind == comment:
	case (t.kind == text || t.kind == quotedName || t.kind == illegal) && !utf8.ValidString(c.spelling(t)):
		failAt(t, "the text is not valid UTF-8")
	case t.kind == illegal && strings.ContainsAny(c.spelling(t), "‘’“”"):
		fail(syntaxError(t, "unexpected character %q", c.spelling(t)).WithHint("use straight quotes"))
	case t.kind == illegal:
		failAt(t, "unexpected character %q", c.spelling(t))
	case len(c.tokens) > MaxTokens:
		pastLimit(t, MaxTokens, "tokens")
	case len(c.tokens) > 0 && t.end-c.tokens[0].start > MaxStatementSize:
		pastLimit(t, MaxStatementSize, "bytes")
	}
}

// matchBracket updates the stack of open brackets with the newest token.
func (c *cursor) matchBracket(open []int) []int {
	i := len(c.tokens) - 1
	t := c.tokens[i]
	switch char := c.src[t.start]; char {
	case '(', '[', '{':
		if len(open) == MaxNesting {
			pastLimit(t, MaxNesting, "levels of nesting")
		}
		return append(open, i)
	case ')', ']', '}':
		if len(open) == 0 {
			failAt(t, "%q closes nothing", c.spelling(t))
		}
		opener := &c.tokens[open[len(open)-1]]
		if want := closers[c.spelling(*opener)]; want != c.spelling(t) {
			failAt(t, "expected %q but found %q", want, c.spelling(t))
		}
		opener.partner = int32(i)
		return open[:len(open)-1]
	}
	return open
}

var closers = map[string]string{"(": ")", "[": "]", "{": "}"}

// ahead returns the token n places on, or the last.
func (c *cursor) ahead(n int) token { return c.tokens[min(c.i+n, len(c.tokens)-1)] }

func (c *cursor) peek() token { return c.tokens[c.i] }

func (c *cursor) take() token {
	t := c.peek()
	c.i = min(c.i+1, len(c.tokens)-1)
	return t
}

// key spells the token n places on in upper case. A quoted token keeps its quotes, so it never
// equals a keyword.
func (c *cursor) key(n int) string {
	t := c.ahead(n)
	return c.upper[t.start:t.end]
}

// past returns how far ahead lies the token after the bracket that opens n places on.
func (c *cursor) past(n int) int { return int(c.ahead(n).partner) + 1 - c.i }

// joined reports whether the token n places on touches the one before it.
func (c *cursor) joined(n int) bool { return c.ahead(n-1).end == c.ahead(n).start }

// endsElement reports whether the token n places on ends an element of a list.
func (c *cursor) endsElement(n int) bool {
	return c.key(n) == "," || c.key(n) == ")" || c.ahead(n).kind <= semicolon
}

func (c *cursor) spelling(t token) string { return c.src[t.start:t.end] }

// since returns the source from the start of first to the end of the last token taken.
func (c *cursor) since(first token) string { return c.src[first.start:c.tokens[c.i-1].end] }

func (t token) at() ast.At { return ast.At(t.start + 1) }

func (c *cursor) here() ast.At { return c.peek().at() }

func (c *cursor) atEnd() bool { return c.i == len(c.tokens)-1 }

func (c *cursor) at(phrase ...string) bool {
	for n, want := range phrase {
		if c.key(n) != want {
			return false
		}
	}
	return true
}

func (c *cursor) accept(phrase ...string) bool {
	found := c.at(phrase...)
	if found {
		c.i += len(phrase)
	}
	return found
}

// acceptAny takes one of the words and returns it, or returns "".
func (c *cursor) acceptAny(words ...string) string {
	key := c.key(0)
	if !slices.Contains(words, key) {
		return ""
	}
	c.take()
	return key
}

func (c *cursor) expect(phrase ...string) {
	for _, want := range phrase {
		c.expectAny(want)
	}
}

func (c *cursor) expectAny(words ...string) string {
	found := c.acceptAny(words...)
	if found == "" {
		shown := slices.Clone(words)
		for i, w := range shown {
			if !isWordRune(rune(w[0])) {
				shown[i] = strconv.Quote(w)
			}
		}
		what := shown[len(shown)-1]
		if len(shown) > 1 {
			what = strings.Join(shown[:len(shown)-1], ", ") + " or " + what
		}
		c.expected(what, words...)
	}
	return found
}

// list reads one or more elements with commas between them.
func (c *cursor) list(element func()) {
	for element(); c.accept(","); {
		element()
	}
}

// bracketed reads a list in round brackets.
func (c *cursor) bracketed(element func()) {
	c.expect("(")
	c.list(element)
	c.closeList(")")
}

// enclosed reads a list, perhaps empty, from the bracket at the cursor to its partner.
func (c *cursor) enclosed(element func()) {
	if closer := closers[c.spelling(c.take())]; !c.accept(closer) {
		c.list(element)
		c.closeList(closer)
	}
}

func (c *cursor) closeList(closer string) {
	if !c.accept(closer) {
		c.expected(`"," or ` + strconv.Quote(closer))
	}
}

// expected fails at the next token. A word there may be a misspelling of one of the candidates.
func (c *cursor) expected(what string, candidates ...string) {
	if c.i == c.bareAlias { // SELECT a FORM t goes wrong one token before it shows
		alias := c.tokens[c.i-1]
		err := syntaxError(alias, "unexpected %s", c.describe(alias))
		if err.Suggest(c.spelling(alias), strings.Fields("FROM "+clauseWords)).Hint != "" {
			fail(err)
		}
	}
	c.refuseForeign()
	t := c.peek()
	err := syntaxError(t, "expected %s but found %s", what, c.describe(t))
	if t.kind <= semicolon && c.i > 0 {
		err = syntaxError(token{start: c.tokens[c.i-1].end}, "expected %s but the statement ends", what)
	}
	if t.kind == word && !keywords[c.key(0)] {
		if candidates == nil {
			candidates = slices.Sorted(maps.Keys(neverAlias))
		}
		err = err.Suggest(c.spelling(t), candidates)
	}
	if hint := c.habitHint(); hint != "" {
		err = err.WithHint("%s", hint)
	}
	fail(err)
}

// habitHint gives the remedy if the unexpected token shows a common slip, or another dialect's habit.
func (c *cursor) habitHint() string {
	if c.i == 0 {
		return ""
	}
	previous := c.spelling(c.tokens[c.i-1])
	switch {
	case previous == "," && c.at("FROM"):
		return "remove the comma before FROM"
	case previous == "*" && c.at("*"):
		return "for a power, write pow(a, b)"
	case strings.EqualFold(previous, "TOP") && c.i > 1 && strings.EqualFold(c.spelling(c.tokens[c.i-2]), "SELECT"):
		return "in place of TOP, end the query with LIMIT"
	case c.at("PARTITION", "BY"):
		return "PARTITION BY comes first in a window, before ORDER BY"
	}
	return ""
}

func (c *cursor) describe(t token) string {
	const longest = 40
	if t.kind == endOfText {
		return "the end of the text"
	}
	spelling := c.spelling(t)
	if len(spelling) > longest {
		spelling = strings.ToValidUTF8(spelling[:longest], "") + "..."
	}
	return strconv.Quote(spelling)
}

// refuseForeign fails if the cursor is at a clause that only other engines have.
func (c *cursor) refuseForeign() {
	for _, phrase := range foreignClauses {
		if c.at(phrase...) {
			fail(unsupported(c.peek(), strings.TrimSuffix(strings.Join(phrase, " "), " (")))
		}
	}
}

func syntaxError(t token, format string, args ...any) *sqlerr.Error {
	return sqlerr.At(t.at().Pos(), sqlerr.Syntax, "syntax error: "+format, args...)
}

func failAt(t token, format string, args ...any) { fail(syntaxError(t, format, args...)) }

func unsupported(t token, what string) *sqlerr.Error {
	return sqlerr.At(t.at().Pos(), sqlerr.Unsupported, "%s is not supported", what)
}

func pastLimit(t token, limit int, what string) {
	fail(sqlerr.At(t.at().Pos(), sqlerr.Limit, "the statement is past the limit of %d %s", limit, what))
}

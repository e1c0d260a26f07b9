package parser

import (
	"maps"
	"slices"
	"strings"
)

// Span is the part text[Start:End] of a text.
type Span struct{ Start, End int }

// Split finds the statements of a script without parsing them. A span runs from a statement's first
// token to its last, without the semicolon. The script is complete unless it ends inside a quote,
// a comment or a statement that has no semicolon yet; that statement is the last span.
func Split(text string) (statements []Span, complete bool) {
	l := lexer{src: text}
	complete = true
	for t := l.next(); t.kind != endOfText; t = l.next() {
		switch {
		case t.kind == comment && !t.unclosed:
		case t.kind == semicolon:
			complete = true
		case complete:
			statements = append(statements, Span{int(t.start), int(t.end)})
			complete = false
		default:
			statements[len(statements)-1].End = int(t.end)
		}
	}
	return statements, complete
}

// Class is the kind of a token, for highlighting.
type Class uint8

// The classes of token.
const (
	Word Class = iota
	Keyword
	QuotedName
	String
	Number
	Parameter
	Symbol
	Comment
)

var classes = [...]Class{
	semicolon: Symbol, word: Word, quotedName: QuotedName, text: String, hexString: String,
	number: Number, parameter: Parameter, symbol: Symbol, comment: Comment, illegal: Symbol,
}

// Token is a classified part of a text.
type Token struct {
	Span
	Class Class
}

// Scan returns the tokens and comments of any text. An open quote or comment runs to the end.
func Scan(text string) []Token {
	var tokens []Token
	l := lexer{src: text}
	previous := ""
	for t := l.next(); t.kind != endOfText; t = l.next() {
		spelling := text[t.start:t.end]
		next := Token{Span{int(t.start), int(t.end)}, classes[t.kind]}
		switch last := len(tokens) - 1; {
		case t.kind != word || previous == ".":
		case previous == ":" && tokens[last].End == next.Start:
			next.Start, next.Class, tokens = tokens[last].Start, Parameter, tokens[:last]
		case keywords[strings.ToUpper(spelling)]:
			next.Class = Keyword
		}
		tokens, previous = append(tokens, next), spelling
	}
	return tokens
}

// Keywords returns the words of the grammar in upper case, sorted, for completion.
func Keywords() []string { return slices.Sorted(maps.Keys(keywords)) }

// Package sqlerr is the one error type of the engine: a kind, a cause and a place in the user's text.
package sqlerr

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Kind classifies an error for programs.
type Kind uint8

// The kinds of error.
const (
	Internal    Kind = iota // a fault in winsql, or a panic in a user's function
	Syntax                  // the text is not SQL
	Name                    // a name is unknown, ambiguous or taken
	Type                    // types or arguments do not fit
	Query                   // a clause makes no sense where it stands
	Data                    // a value overflows, cannot be cast or divides by zero
	Constraint              // NOT NULL, UNIQUE or PRIMARY KEY would be broken
	Unsupported             // valid elsewhere, refused here by name
	Limit                   // past a stated limit of size, nesting or memory
	File                    // a file is missing, forbidden, malformed or cannot be written
	Corrupt                 // a database file is damaged, newer or foreign
	Transaction             // not allowed in this transaction or on a read-only database
	Canceled                // the context ended
	Remote                  // a cluster failed or could not be reached
)

var kindNames = [...]string{
	"internal", "syntax", "name", "type", "query", "data", "constraint",
	"unsupported", "limit", "file", "corrupt", "transaction", "canceled", "remote",
}

func (k Kind) String() string { return kindNames[k] }

// Pos is a byte offset into the SQL text plus one. Zero means no position.
type Pos int32

// Error is a failure of a statement.
type Error struct {
	Kind    Kind
	Message string
	Hint    string // a remedy, such as `did you mean "close"?`
	Line    int    // from 1; 0 when the error has no place in the text
	Column  int    // from 1, in characters

	pos     Pos
	excerpt string
	cause   error
}

// New formats an error. A %w verb keeps its operand for errors.Is.
func New(kind Kind, format string, args ...any) *Error {
	formatted := fmt.Errorf(format, args...)
	return &Error{Kind: kind, Message: formatted.Error(), cause: errors.Unwrap(formatted)}
}

// At formats an error with a position.
func At(pos Pos, kind Kind, format string, args ...any) *Error {
	e := New(kind, format, args...)
	e.pos = pos
	return e
}

// WithHint sets the remedy and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Place gives err a position unless it has one. Errors of other types pass through.
func Place(err error, pos Pos) error {
	if err == nil {
		return nil // before e, which would be allocated
	}
	var e *Error
	if !errors.As(err, &e) || e.pos != 0 || e.Line != 0 {
		return err
	}
	placed := *e
	placed.pos = pos
	return &placed
}

// Prefix says what err concerns, as in "column x", before its message. Other errors pass through.
func Prefix(err error, subject string) error {
	var e *Error
	if !errors.As(err, &e) {
		return err
	}
	prefixed := *e
	prefixed.Message = subject + ": " + e.Message
	return &prefixed
}

// Unplace drops the position of an error that came from other text, such as a view's.
func Unplace(err error) error {
	var e *Error
	if !errors.As(err, &e) {
		return err
	}
	return &Error{Kind: e.Kind, Message: e.Message, Hint: e.Hint, cause: e.cause}
}

// Locate turns the position of err into a line, a column and an excerpt of text.
func Locate(err error, text string) error {
	var e *Error
	if !errors.As(err, &e) || e.pos == 0 || e.Line != 0 || int(e.pos) > len(text)+1 {
		return err
	}
	offset := int(e.pos) - 1
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	after, _, _ := strings.Cut(text[offset:], "\n")
	located := *e
	located.Line = strings.Count(text[:start], "\n") + 1
	located.Column = utf8.RuneCountInString(text[start:offset]) + 1
	located.excerpt = excerpt(text[start:offset], after)
	return &located
}

// Excerpt returns the line of SQL at fault with a caret below it, or "".
func (e *Error) Excerpt() string { return e.excerpt }

func (e *Error) Error() string {
	text := e.Message
	if e.Line != 0 {
		text = fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, text)
	}
	if e.Hint != "" {
		text += "; " + e.Hint
	}
	return text
}

func (e *Error) Unwrap() error { return e.cause }

// Recover turns a panic into an error. Defer it at the top of every goroutine and entry point.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = New(Internal, "internal error: %v", r)
	}
}

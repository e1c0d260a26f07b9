package winsql

import "github.com/winsql/winsql/internal/sqlerr"

// Error is the failure of a statement. Find it with errors.As. It has these fields:
//
//	Kind         ErrorKind
//	Message      string // the cause
//	Hint         string // a remedy, such as `did you mean "close"?`, or ""
//	Line, Column int    // from 1, in the caller's SQL; 0 if the error has no place there
//
// Its method Excerpt returns the line at fault with a caret below it. It wraps the error that
// caused it, such as context.Canceled or the error of a registered function.
type Error = sqlerr.Error

// ErrorKind classifies an [Error].
type ErrorKind = sqlerr.Kind

// The kinds of error.
const (
	KindInternal    ErrorKind = sqlerr.Internal    // a fault in winsql, or a panic in a registered function
	KindSyntax      ErrorKind = sqlerr.Syntax      // the text is not SQL
	KindName        ErrorKind = sqlerr.Name        // a name is unknown, ambiguous or taken
	KindType        ErrorKind = sqlerr.Type        // types or arguments do not fit
	KindQuery       ErrorKind = sqlerr.Query       // a clause makes no sense where it stands
	KindData        ErrorKind = sqlerr.Data        // a value overflows, cannot be cast or divides by zero
	KindConstraint  ErrorKind = sqlerr.Constraint  // NOT NULL, UNIQUE or PRIMARY KEY would be broken
	KindUnsupported ErrorKind = sqlerr.Unsupported // valid elsewhere, refused here by name
	KindLimit       ErrorKind = sqlerr.Limit       // past a stated limit of size, nesting or memory
	KindFile        ErrorKind = sqlerr.File        // a file is missing, forbidden, malformed or cannot be written
	KindCorrupt     ErrorKind = sqlerr.Corrupt     // a database file is damaged, newer or foreign
	KindTransaction ErrorKind = sqlerr.Transaction // not allowed in this transaction or on a read-only database
	KindCanceled    ErrorKind = sqlerr.Canceled    // the context ended
	KindRemote      ErrorKind = sqlerr.Remote      // a cluster failed or could not be reached
)

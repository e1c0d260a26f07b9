package connect

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/parser/ast"
)

// serverError is a failure that Spark reports, as in
//
//	[DIVIDE_BY_ZERO] Division by zero. ... SQLSTATE: 22012
//	== SQL (line 1, position 8) ==
//
// Only the cause is shown. The rest points into the lowered text, which the user has not seen.
type serverError struct{ message string }

var (
	sqlState   = regexp.MustCompile(`SQLSTATE: (\w{5})`)
	afterCause = regexp.MustCompile(`\n|\s*SQLSTATE: |\s*If necessary set "spark.sql.ansi`)
)

func (e *serverError) Error() string {
	if at := afterCause.FindStringIndex(e.message); at != nil {
		return e.message[:at[0]]
	}
	return e.message
}

// stateKinds maps prefixes of SQLSTATE, the longer first.
var stateKinds = []struct {
	prefix string
	kind   sqlerr.Kind
}{
	{"42601", sqlerr.Syntax}, {"42605", sqlerr.Type}, {"42K09", sqlerr.Type}, {"42804", sqlerr.Type},
	{"42846", sqlerr.Type}, {"42K03", sqlerr.File}, {"42883", sqlerr.Name}, {"42P0", sqlerr.Name},
	{"427", sqlerr.Name}, {"42", sqlerr.Query}, {"21", sqlerr.Data}, {"22", sqlerr.Data},
	{"23", sqlerr.Constraint}, {"0A", sqlerr.Unsupported}, {"54", sqlerr.Limit},
}

func (e *serverError) kind() sqlerr.Kind {
	if state := sqlState.FindStringSubmatch(e.message); state != nil {
		for _, known := range stateKinds {
			if strings.HasPrefix(state[1], known.prefix) {
				return known.kind
			}
		}
	}
	return sqlerr.Remote
}

// failure explains the error of a gRPC call.
func (s *Session) failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return sqlerr.New(sqlerr.Canceled, "the statement was stopped: %w", ctx.Err())
	}
	reported := status.Convert(err)
	message := reported.Message()
	if s.endpoint.token != "" { // a gateway may quote the header that it refuses
		message = strings.ReplaceAll(message, s.endpoint.token, "(token)")
	}
	switch address := s.endpoint.address(); reported.Code() {
	case codes.DeadlineExceeded: // the server's copy of the deadline may pass a moment before ours
		if _, ok := ctx.Deadline(); ok {
			return sqlerr.New(sqlerr.Canceled, "the statement was stopped: %w", context.DeadlineExceeded)
		}
	case codes.Unavailable, codes.Canceled:
		return sqlerr.New(sqlerr.Remote, "no connection to the cluster at %s: %s", address, message)
	case codes.Unauthenticated, codes.PermissionDenied:
		return sqlerr.New(sqlerr.Remote, "the cluster at %s refused access: %s", address, message).WithHint("check the token in its URL")
	}
	cause := &serverError{message}
	return sqlerr.New(cause.kind(), "%w", cause)
}

var unresolved = regexp.MustCompile("^\\[(?:UNRESOLVED_|AMBIGUOUS_REFERENCE|TABLE_OR_VIEW_NOT_FOUND)[^`]*((?:`[^`]*`\\.?)+)")

// locate points an error of the server's at the name that it is about, or else at the statement.
func (s Statement) locate(err error) error {
	var refused *serverError
	if !errors.As(err, &refused) {
		return sqlerr.Locate(err, s.script)
	}
	var pos sqlerr.Pos
	if match := unresolved.FindStringSubmatch(refused.message); match != nil {
		wanted := strings.ReplaceAll(strings.TrimSuffix(match[1], "."), "`", "")
		ast.Walk(s.Command, func(node ast.Node) bool {
			if pos == 0 && strings.EqualFold(nameOf(node), wanted) {
				pos = node.Pos()
			}
			return pos == 0
		})
	}
	if pos == 0 {
		pos = sqlerr.Pos(s.Start + 1)
	}
	return sqlerr.Locate(sqlerr.Place(err, pos), s.script)
}

func nameOf(node ast.Node) string {
	switch n := node.(type) {
	case *ast.Name:
		return n.String()
	case *ast.Table:
		return n.Name.String()
	case *ast.Call:
		return n.Name
	}
	return ""
}

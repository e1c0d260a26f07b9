package winsql

import (
	"context"
	"database/sql/driver"

	"github.com/winsql/winsql/internal/engine"
	"github.com/winsql/winsql/internal/sqldriver"
	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
)

// conn is a session of the engine as a connection of database/sql.
type conn struct {
	*connector
	session      *engine.Session
	ownsDatabase bool
	inTx         bool           // a *sql.Tx owns the session's transaction
	calls        int            // since the connection left the pool
	carried      bool           // it left the pool with a transaction open
	params       []vector.Value // reused by statements that end within one call
}

var _ interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
} = (*conn)(nil)

func (c *conn) Close() error {
	c.stray.CompareAndSwap(c.session, nil)
	c.session.Close()
	if c.ownsDatabase {
		return c.db.Close()
	}
	return nil
}

func (c *conn) Ping(ctx context.Context) error {
	_, err := c.ExecContext(ctx, "SELECT 1", nil)
	return err
}

// CheckNamedValue lets every argument through, to be converted once, straight to a SQL value.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

func (c *conn) Prepare(text string) (driver.Stmt, error) {
	return c.PrepareContext(context.Background(), text)
}

func (c *conn) PrepareContext(_ context.Context, text string) (driver.Stmt, error) {
	script, err := c.db.Prepare(text)
	if err != nil {
		return nil, err
	}
	return &stmt{c, script}, nil
}

func (c *conn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	if call, _, ok := lastArgument[nativeCall](args); ok {
		c.calls++
		if err := c.evictStray(); err != nil {
			return nil, err
		}
		return driver.ResultNoRows, call(c)
	}
	script, err := c.db.Prepare(text)
	if err != nil {
		return nil, err
	}
	return c.exec(ctx, script, args)
}

func (c *conn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	script, err := c.db.Prepare(text)
	if err != nil {
		return nil, err
	}
	return c.query(ctx, script, args)
}

// exec runs a script up to its first failure, and counts the rows that all its statements changed.
func (c *conn) exec(ctx context.Context, script []*engine.Statement, args []driver.NamedValue) (_ driver.Result, err error) {
	defer sqlerr.Recover(&err)
	c.calls++
	if c.params, err = sqldriver.Bind(c.params[:0], script, args); err != nil {
		return nil, err
	}
	affected, _, err := c.execAll(ctx, script, c.params)
	if err != nil {
		return nil, err
	}
	return driver.RowsAffected(affected), nil
}

func (c *conn) execAll(ctx context.Context, script []*engine.Statement, params []vector.Value) (affected int64, unused []vector.Value, _ error) {
	for _, statement := range script {
		if err := c.admit(statement); err != nil {
			return 0, nil, err
		}
		n, err := c.session.Exec(ctx, statement, params[:len(statement.Params)])
		if err != nil {
			return 0, nil, err
		}
		affected, params = affected+n, params[len(statement.Params):]
	}
	return affected, params, nil
}

// query runs a script and gives the rows of its last statement.
func (c *conn) query(ctx context.Context, script []*engine.Statement, args []driver.NamedValue) (_ driver.Rows, err error) {
	defer sqlerr.Recover(&err)
	c.calls++
	if len(script) == 0 {
		return nil, sqlerr.New(sqlerr.Syntax, "the text holds no statement")
	}
	consumer, args, _ := lastArgument[batchConsumer](args)
	params, err := sqldriver.Bind(nil, script, args)
	if err != nil {
		return nil, err
	}
	last := script[len(script)-1]
	if _, params, err = c.execAll(ctx, script[:len(script)-1], params); err != nil {
		return nil, err
	}
	if err := c.admit(last); err != nil {
		return nil, err
	}
	result, err := c.session.Run(ctx, last, params)
	if err != nil {
		return nil, err
	}
	return newRows(result, consumer)
}

// stmt is a prepared script. Its statements keep their own plans.
type stmt struct {
	conn   *conn
	script []*engine.Statement
}

func (*stmt) Close() error { return nil }

// NumInput leaves the counting to sqldriver.Bind, whose errors are typed.
func (*stmt) NumInput() int { return -1 }

func (*stmt) CheckNamedValue(*driver.NamedValue) error { return nil }

func (s *stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.exec(ctx, s.script, args)
}

func (s *stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.query(ctx, s.script, args)
}

func (s *stmt) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), sqldriver.Unnamed(args))
}

func (s *stmt) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), sqldriver.Unnamed(args))
}

package winsql

// SQL may open a transaction on a connection that then goes back to the pool. There are two cases.
//
// A *sql.Conn was closed without COMMIT: the transaction is rolled back, as when any connection closes.
//
// The program ran db.Exec("BEGIN"): the transaction stays, and goes on for as long as the pool hands
// out that same connection, which it does for a program that runs one statement at a time. If it has
// written and another connection then wants to write, waiting could last for ever, and that write
// may have been meant for the transaction. So the transaction is rolled back and the write fails.

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/winsql/winsql/internal/engine"
	"github.com/winsql/winsql/internal/sqlerr"
)

func (c *conn) Begin() (driver.Tx, error) { return c.BeginTx(context.Background(), driver.TxOptions{}) }

func (c *conn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	mode := engine.Deferred
	if options.ReadOnly {
		mode = engine.ReadOnly
	} else if sql.IsolationLevel(options.Isolation) >= sql.LevelSerializable {
		mode = engine.Immediate
		if err := c.evictStray(); err != nil {
			return nil, err
		}
	}
	if err := c.session.Begin(ctx, mode); err != nil {
		return nil, err
	}
	c.inTx = true
	return tx{c}, nil
}

type tx struct{ conn *conn }

func (t tx) Commit() error {
	t.conn.inTx = false
	return t.conn.session.Commit()
}

func (t tx) Rollback() error {
	t.conn.inTx = false
	return t.conn.session.Rollback()
}

// admit checks a statement against the transactions of database/sql and of the pool.
func (c *conn) admit(statement *engine.Statement) error {
	if c.inTx && statement.EndsTransaction {
		return sqlerr.New(sqlerr.Transaction, "SQL cannot end the transaction of a *sql.Tx").WithHint("call its Commit or Rollback")
	}
	if statement.Writes {
		return c.evictStray()
	}
	return nil
}

func (c *conn) evictStray() error {
	stray := c.stray.Load()
	if stray == nil || stray == c.session || !c.stray.CompareAndSwap(stray, nil) || !stray.AbortWriter() {
		return nil
	}
	return sqlerr.New(sqlerr.Transaction, "a transaction that was begun by SQL on the pool was rolled back, since another connection had to write").
		WithHint("use BeginTx, or run BEGIN on a *sql.Conn")
}

// IsValid is called as the connection goes back to the pool.
func (c *conn) IsValid() bool {
	if c.calls > 1 && !c.carried && c.session.InTransaction() {
		return false
	}
	c.calls, c.carried = 0, c.session.InTransaction()
	if c.carried && c.session.Writing() {
		c.stray.Store(c.session)
	} else {
		c.stray.CompareAndSwap(c.session, nil)
	}
	return true
}

// ResetSession has nothing to do, but without it database/sql drops a connection whose
// transaction was cancelled.
func (*conn) ResetSession(context.Context) error { return nil }

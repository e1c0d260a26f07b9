package winsql

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"sync/atomic"

	"github.com/winsql/winsql/internal/engine"
)

// DriverName is the name by which database/sql knows winsql.
const DriverName = "winsql"

func init() { sql.Register(DriverName, Driver{}) }

// Open is sql.Open with the winsql driver. The data source name is "" or ":memory:" for a database
// in memory, or the path of a database file. Options may follow, as in "?files=/data&threads=4":
//
//	files          the one folder whose files SQL may read and write; by default none
//	memory_limit   for all running statements together, such as 256MB; by default half the machine's
//	threads        for each statement; by default all cores
//	mode           ro opens the database read-only
//	temp_dir       the folder for data that exceeds the memory limit
//	batch_size     the rows that operators pass at a time
//	disable_rules  planner rules to turn off, by name with commas between, or all
func Open(dsn string) (*sql.DB, error) { return sql.Open(DriverName, dsn) }

// Driver is the database/sql driver.
type Driver struct{}

// OpenConnector opens a database, which all connections of the connector share. The connector is
// an io.Closer, and closing it closes the database.
func (Driver) OpenConnector(dsn string) (driver.Connector, error) {
	c, err := newConnector(dsn)
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Open opens a database that has just one connection. database/sql uses OpenConnector instead.
func (Driver) Open(dsn string) (driver.Conn, error) {
	c, err := newConnector(dsn)
	if err != nil {
		return nil, err
	}
	return &conn{connector: c, session: c.db.Session(), ownsDatabase: true}, nil
}

type connector struct {
	db *engine.Database
	// stray is the session, if any, that went back to the pool while holding the right to write.
	stray atomic.Pointer[engine.Session]
}

func newConnector(dsn string) (*connector, error) {
	config, err := engine.ParseDSN(dsn)
	if err != nil {
		return nil, err
	}
	db, err := engine.Open(config)
	return &connector{db: db}, err
}

func (c *connector) Connect(context.Context) (driver.Conn, error) {
	return &conn{connector: c, session: c.db.Session()}, nil
}

func (*connector) Driver() driver.Driver { return Driver{} }

func (c *connector) Close() error { return c.db.Close() }

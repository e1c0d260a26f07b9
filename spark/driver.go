// Package spark runs winsql's SQL on a Spark cluster, through Spark Connect.
//
// Importing it registers a database/sql driver:
//
//	db, err := sql.Open("winsql-spark", "sc://host:15002")
//
// A statement is parsed here, printed in Spark's dialect by package lower, and run by package
// connect. Values and errors have the same Go types as on a local database. docs/cluster.md lists
// what is refused, and what a cluster cannot promise.
package spark

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/winsql/winsql/spark/connect"
)

// DriverName is the name by which database/sql knows the driver.
const DriverName = "winsql-spark"

func init() { sql.Register(DriverName, Driver{}) }

// Driver is the database/sql driver. Its data source name is a URL, as in
// sc://host:443/;use_ssl=true;token=TOKEN.
type Driver struct{}

// OpenConnector returns a connector whose connections share one Spark session, and so its temporary
// views. The connector is an io.Closer, and closing it releases the session.
func (Driver) OpenConnector(url string) (driver.Connector, error) {
	session, err := connect.Open(url)
	if err != nil {
		return nil, err
	}
	return connector{session}, nil
}

// Open opens a session that has just one connection. database/sql uses OpenConnector instead.
func (Driver) Open(url string) (driver.Conn, error) {
	session, err := connect.Open(url)
	if err != nil {
		return nil, err
	}
	return &conn{session: session, ownsSession: true}, nil
}

type connector struct{ session *connect.Session }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	return &conn{session: c.session}, nil
}

func (connector) Driver() driver.Driver { return Driver{} }

func (c connector) Close() error { return c.session.Close() }

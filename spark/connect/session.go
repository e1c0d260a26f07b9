// Package connect is a client of Spark Connect that runs winsql's statements and streams batches.
// Programs use it through the database/sql driver in package spark.
package connect

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/spark/internal/wire"
	"github.com/winsql/winsql/spark/lower"
)

// cleanupTime bounds the calls that free things on the server, which have no caller's context.
const cleanupTime = 5 * time.Second

// Session is a session on a cluster, with its temporary views. It is safe for concurrent use.
type Session struct {
	endpoint endpoint
	conn     *grpc.ClientConn
	id       string
	user     *wire.User

	mu sync.Mutex
	// serverID is set once the session is configured. Each statement sends it back, so that a
	// restarted server refuses the statement instead of running it in a blank session.
	serverID *string
	cached   map[string]bool // the quoted names of the temporary tables
}

// Open returns a session for a URL such as sc://host:15002. Its first use connects.
func Open(url string) (*Session, error) {
	e, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	conn, err := e.dial()
	if err != nil {
		return nil, sqlerr.New(sqlerr.Remote, "cannot connect to %s: %w", e.address(), err)
	}
	return &Session{endpoint: e, conn: conn, id: uuid.NewString(), user: &wire.User{Id: e.user}, cached: map[string]bool{}}, nil
}

// Connect starts the session on the server, unless it has started.
func (s *Session) Connect(ctx context.Context) error {
	_, err := s.connect(ctx)
	return err
}

func (s *Session) connect(ctx context.Context) (serverID *string, _ error) {
	s.mu.Lock()
	serverID = s.serverID
	s.mu.Unlock()
	if serverID != nil {
		return serverID, nil
	}
	// Two callers may both get here, which does no harm, and neither waits past its own context.
	set := &wire.ConfigRequest_Set{}
	for key, value := range lower.Settings {
		set.Pairs = append(set.Pairs, &wire.ConfigRequest_Pair{Key: key, Value: value})
	}
	request := &wire.ConfigRequest{SessionId: s.id, User: s.user, Operation: &wire.ConfigRequest_Operation{Set: set}}
	var response wire.ConfigResponse
	if err := s.call(ctx, "Config", request, &response); err != nil {
		return nil, s.failure(ctx, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.serverID = &response.ServerSessionId
	return s.serverID, nil
}

// Close stops what the session still runs, and frees its views and cached rows on the server.
func (s *Session) Close() error {
	defer s.conn.Close()
	s.mu.Lock()
	started, cached := s.serverID != nil, slices.Collect(maps.Keys(s.cached))
	s.mu.Unlock()
	if !started {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTime)
	defer cancel()
	var first error
	for _, table := range cached { // the cache belongs to the cluster and would outlive the session
		if err := s.command(ctx, sqlPlan("UNCACHE TABLE IF EXISTS "+table, nil)); first == nil {
			first = err
		}
	}
	if err := s.call(ctx, "ReleaseSession", &wire.ReleaseSessionRequest{SessionId: s.id, User: s.user}, &wire.Empty{}); err != nil {
		return sqlerr.New(sqlerr.Remote, "the session was not released: %w", s.failure(ctx, err))
	}
	return first
}

func method(name string) string { return "/" + wire.Service + "/" + name }

func (s *Session) call(ctx context.Context, name string, request, response proto.Message) error {
	return s.conn.Invoke(metadata.NewOutgoingContext(ctx, s.endpoint.headers), method(name), request, response)
}

// stream makes a call that has many responses.
func (s *Session) stream(ctx context.Context, name string, request proto.Message) (grpc.ClientStream, error) {
	ctx = metadata.NewOutgoingContext(ctx, s.endpoint.headers)
	stream, err := s.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method(name))
	if err != nil {
		return nil, err
	}
	if err := stream.SendMsg(request); err != nil && !isEnd(err) { // at the end, receiving tells the cause
		return nil, err
	}
	return stream, stream.CloseSend()
}

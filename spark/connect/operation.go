package connect

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/spark/internal/wire"
)

// operation is a plan running on the server.
//
// It runs in Spark's reattachable mode, the only one in which the server waits for a slow reader
// and says when the result is complete. In that mode the server ends the stream every so often,
// and the client asks for the rest. So the end of a stream never passes for the end of a result.
type operation struct {
	session *Session
	ctx     context.Context
	id      string
	stream  grpc.ClientStream
	lastID  *string // of the latest response
	idle    int     // streams in a row that ended with no response

	heard, ended atomic.Bool // the server has answered; it has finished, well or badly
	close        func()      // stops the job if it still runs, and frees it; may be called again
}

// maxIdleStreams is how often a server may end a stream with no word. Spark reports progress
// while it works, and a stream lasts two minutes, so this many means that it has given up.
const maxIdleStreams = 100

func (s *Session) start(ctx context.Context, plan *wire.Plan) (*operation, error) {
	serverID, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	op := &operation{session: s, ctx: ctx, id: uuid.NewString()}
	op.stream, err = s.stream(ctx, "ExecutePlan", &wire.ExecutePlanRequest{
		SessionId: s.id, ServerSessionId: serverID, User: s.user, ClientType: s.endpoint.agent, OperationId: op.id, Plan: plan,
		Options: []*wire.ExecutePlanRequest_Option{{Reattach: &wire.ExecutePlanRequest_Option_Reattach{Reattachable: true}}},
	})
	if err != nil {
		defer cancel()
		return nil, s.failure(ctx, err)
	}
	op.close = sync.OnceFunc(func() {
		cancel()
		op.release()
	})
	context.AfterFunc(ctx, op.close)
	return op, nil
}

// next returns the next response, or nil once the result is complete.
func (op *operation) next() (*wire.ExecutePlanResponse, error) {
	s := op.session
	for {
		response := new(wire.ExecutePlanResponse)
		err := op.stream.RecvMsg(response)
		if isEnd(err) {
			if op.idle++; op.idle > maxIdleStreams {
				return nil, sqlerr.New(sqlerr.Remote, "the cluster at %s ended the result early", s.endpoint.address())
			}
			request := &wire.ReattachExecuteRequest{SessionId: s.id, User: s.user, OperationId: op.id, LastResponseId: op.lastID}
			if op.stream, err = s.stream(op.ctx, "ReattachExecute", request); err == nil {
				continue
			}
		}
		if err != nil {
			op.ended.Store(op.ctx.Err() == nil)
			return nil, s.failure(op.ctx, err)
		}
		op.heard.Store(true)
		id := response.ResponseId
		if op.lastID, op.idle = &id, 0; response.Complete != nil {
			op.ended.Store(true)
			return nil, nil
		}
		return response, nil
	}
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) }

// release has nobody to report to. If it fails, the server drops the abandoned operation itself.
func (op *operation) release() {
	s := op.session
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTime)
	defer cancel()
	// An interrupt can overtake the request that it is meant to stop, and then finds nothing.
	for pause := 10 * time.Millisecond; !op.ended.Load() && pause < time.Second; pause *= 2 {
		var response wire.InterruptResponse
		request := &wire.InterruptRequest{SessionId: s.id, User: s.user, Target: wire.InterruptRequest_OPERATION, OperationId: op.id}
		if err := s.call(ctx, "Interrupt", request, &response); err != nil || len(response.Interrupted) > 0 || op.heard.Load() {
			break
		}
		time.Sleep(pause)
	}
	request := &wire.ReleaseExecuteRequest{SessionId: s.id, User: s.user, OperationId: op.id, All: &wire.Empty{}}
	_ = s.call(ctx, "ReleaseExecute", request, &wire.Empty{})
}

// command runs a plan to its end and drops any rows.
func (s *Session) command(ctx context.Context, plan *wire.Plan) error {
	op, err := s.start(ctx, plan)
	if err != nil {
		return err
	}
	defer op.close()
	for {
		if response, err := op.next(); response == nil {
			return err
		}
	}
}

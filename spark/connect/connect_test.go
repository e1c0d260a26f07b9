package connect

import (
	"context"
	"errors"
	"net"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/winsql/winsql/internal/sqlerr"
	"github.com/winsql/winsql/internal/vector"
	"github.com/winsql/winsql/spark/internal/wire"
)

const secret = "s3cret"

// fake stands in for Spark where a test needs a server to fail on cue.
type fake struct {
	server *grpc.Server
	calls  chan string // the methods called
}

// serve starts a fake that leaves ExecutePlan and ReattachExecute to answer.
func serve(t *testing.T, answer func(method string, stream grpc.ServerStream) error) (*fake, *Session) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	f := &fake{calls: make(chan string, 2*maxIdleStreams)}
	f.server = grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		full, _ := grpc.MethodFromServerStream(stream)
		name := path.Base(full)
		f.calls <- name
		if name == "ExecutePlan" || name == "ReattachExecute" {
			return answer(name, stream)
		}
		return stream.SendMsg(&wire.Empty{})
	}))
	go f.server.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(f.server.Stop)
	session, err := Open("sc://" + listener.Addr().String() + "/;token=" + secret)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return f, session
}

func (f *fake) await(t *testing.T, method string) {
	t.Helper()
	for timeout := time.After(5 * time.Second); ; {
		select {
		case called := <-f.calls:
			if called == method {
				return
			}
		case <-timeout:
			t.Fatalf("%s was not called", method)
		}
	}
}

var (
	longType = &wire.DataType{Kind: &wire.DataType_Long{Long: &wire.Empty{}}}
	schema   = &wire.ExecutePlanResponse{Schema: &wire.DataType{Kind: &wire.DataType_Struct_{
		Struct: &wire.DataType_Struct{Fields: []*wire.DataType_Field{{Name: "n", Type: longType}}},
	}}}
	complete = &wire.ExecutePlanResponse{Complete: &wire.Empty{}}
)

func arrowOf(t *testing.T, column *vector.Vector) []byte {
	batches := []*vector.Batch{{Columns: []*vector.Vector{column}, Len: column.Len()}, nil}
	data, err := encode("t", []vector.Field{{Name: "n", Type: column.Type}}, func() (next *vector.Batch, _ error) {
		next, batches = batches[0], batches[1:]
		return next, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func rowsOf(t *testing.T, id string, values ...int64) *wire.ExecutePlanResponse {
	data := arrowOf(t, vector.FromSlice(vector.BigInt.Type(), values))
	return &wire.ExecutePlanResponse{ResponseId: id, Batch: &wire.ExecutePlanResponse_ArrowBatch{RowCount: int64(len(values)), Data: data}}
}

func send(stream grpc.ServerStream, responses ...*wire.ExecutePlanResponse) error {
	for _, response := range responses {
		if err := stream.SendMsg(response); err != nil {
			return err
		}
	}
	return nil
}

func start(ctx context.Context, session *Session) (*Result, error) {
	statements, err := Prepare("SELECT 1,\n  n FROM t")
	if err != nil {
		return nil, err
	}
	return session.Run(ctx, statements[0], nil)
}

func drain(result *Result, err error) (values []int64, _ error) {
	for err == nil {
		var batch *vector.Batch
		if batch, err = result.Next(); batch == nil {
			break
		}
		values = append(values, batch.Columns[0].Words...)
	}
	return values, err
}

func checkKind(t *testing.T, err error, kind sqlerr.Kind, text string) {
	t.Helper()
	var e *sqlerr.Error
	if !errors.As(err, &e) || e.Kind != kind || !strings.Contains(e.Error(), text) || strings.Contains(e.Error(), secret) {
		t.Fatalf("got %v, want a %s error with %q and no token", err, kind, text)
	}
}

func TestResumesAfterTheLastResponse(t *testing.T) {
	large := make([]int64, 1<<20) // past gRPC's default limit of 4 MB
	first, second := rowsOf(t, "a", large...), rowsOf(t, "b", 7)
	f, session := serve(t, func(method string, stream grpc.ServerStream) error {
		if method == "ExecutePlan" {
			return send(stream, schema, first)
		}
		var request wire.ReattachExecuteRequest
		if err := stream.RecvMsg(&request); err != nil || request.GetLastResponseId() != "a" {
			return status.Errorf(codes.Internal, "resumed after %q: %v", request.GetLastResponseId(), err)
		}
		return send(stream, second, complete)
	})
	if values, err := drain(start(t.Context(), session)); err != nil || !slices.Equal(values, append(large, 7)) {
		t.Fatalf("got %d rows and %v", len(values), err)
	}
	f.await(t, "ReleaseExecute")
	if err := session.Close(); err != nil {
		t.Fatal(err)
	}
	f.await(t, "ReleaseSession")
}

func TestNeverAShortResult(t *testing.T) {
	skipped, miscounted, cut := rowsOf(t, "b", 2), rowsOf(t, "b", 2), rowsOf(t, "b", 2)
	skipped.Batch.StartOffset, miscounted.Batch.RowCount, cut.Batch.Data = new(int64(5)), 2, cut.Batch.Data[:len(cut.Batch.Data)-12]
	for want, rest := range map[string][]*wire.ExecutePlanResponse{
		"ended the result early": nil,
		"goes on at row 5":       {skipped, complete},
		"1 of its 2 rows":        {miscounted, complete},
		"damaged":                {cut, complete},
	} {
		responses := append([]*wire.ExecutePlanResponse{schema, rowsOf(t, "a", 1)}, rest...)
		_, session := serve(t, func(method string, stream grpc.ServerStream) error {
			if method != "ExecutePlan" {
				return nil
			}
			return send(stream, responses...)
		})
		_, err := drain(start(t.Context(), session))
		checkKind(t, err, sqlerr.Remote, want)
	}
}

// stall sends the schema and then nothing.
func stall(_ string, stream grpc.ServerStream) error {
	err := send(stream, schema)
	<-stream.Context().Done()
	return err
}

func TestLostConnection(t *testing.T) {
	f, session := serve(t, stall)
	result, err := start(t.Context(), session)
	f.server.Stop()
	_, err = drain(result, err)
	checkKind(t, err, sqlerr.Remote, "no connection")
}

func TestCancelInterruptsWithNobodyReading(t *testing.T) {
	f, session := serve(t, stall)
	ctx, cancel := context.WithCancel(t.Context())
	result, err := start(ctx, session)
	cancel()
	f.await(t, "Interrupt")
	if _, err = drain(result, err); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestServerError(t *testing.T) {
	_, session := serve(t, func(string, grpc.ServerStream) error {
		return status.Error(codes.Internal, "[UNRESOLVED_COLUMN] No column `n`. SQLSTATE: 42703; line 1 pos 99;\nProject [...]")
	})
	_, err := start(t.Context(), session)
	if checkKind(t, err, sqlerr.Name, ""); err.Error() != "line 2, column 3: [UNRESOLVED_COLUMN] No column `n`." {
		t.Errorf("got %v", err)
	}
}

func TestTokenIsSentAndNeverShown(t *testing.T) {
	_, session := serve(t, func(_ string, stream grpc.ServerStream) error {
		return status.Errorf(codes.Unauthenticated, "bad %s", metadata.ValueFromIncomingContext(stream.Context(), "authorization"))
	})
	_, err := start(t.Context(), session)
	checkKind(t, err, sqlerr.Remote, "bad [Bearer (token)]")
}

func TestURL(t *testing.T) {
	for url, want := range map[string]struct {
		address string
		tls     bool
	}{
		"sc://cluster.example":                         {"cluster.example:15002", false},
		"sc://cluster.example:443/;use_ssl=true":       {"cluster.example:443", true},
		"sc://cluster.example/;token=t;x-cluster-id=1": {"cluster.example:15002", true},
		"sc://localhost.example/;token=t":              {"localhost.example:15002", true},
		"sc://[::1]:1/;token=t":                        {"[::1]:1", false},
	} {
		if e, err := parseURL(url); err != nil || e.address() != want.address || e.tls != want.tls {
			t.Errorf("%s: got %s, TLS %v, %v", url, e.address(), e.tls, err)
		}
	}
	for _, url := range []string{
		"cluster.example;token=", "sc://cluster.example/;use_ssl=false;token=", "sc://cluster.example/;tokn=",
		"sc://cluster.example/?token=", "sc://cluster.example/token=", "sc://cluster.example/;token=%zz", "sc://token=",
	} {
		_, err := parseURL(url + secret)
		checkKind(t, err, sqlerr.Remote, "URL")
	}
}

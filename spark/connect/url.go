package connect

import (
	"cmp"
	"crypto/tls"
	"math"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"

	"github.com/winsql/winsql/internal/sqlerr"
)

const defaultPort = "15002"

// endpoint is what a URL says: sc://host[:port][/;name=value;...].
type endpoint struct {
	host, port string
	tls        bool
	token      string
	user       string
	agent      string
	headers    metadata.MD
}

// parseURL never quotes the URL in an error, as any part of a mistyped one may be a token.
func parseURL(text string) (endpoint, error) {
	bad := func(problem string) (endpoint, error) {
		return endpoint{}, sqlerr.New(sqlerr.Remote, "the cluster's URL %s", problem).
			WithHint("write it as sc://host:15002 or sc://host:443/;use_ssl=true;token=TOKEN")
	}
	address, parameters, _ := strings.Cut(text, ";")
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "sc" || u.Hostname() == "" || strings.ContainsAny(u.Host, "=&,") {
		return bad("has no sc:// and host")
	}
	if u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return bad("may have only a host, a port and parameters after semicolons")
	}
	e := endpoint{host: u.Hostname(), port: cmp.Or(u.Port(), defaultPort), user: "winsql", agent: "winsql", headers: metadata.MD{}}
	tlsStated := false
	for parameter := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == ';' }) {
		name, escaped, ok := strings.Cut(parameter, "=")
		value, err := url.PathUnescape(escaped)
		if !ok || err != nil || value == "" || strings.ContainsFunc(name+value, func(r rune) bool { return r < ' ' || r > '~' }) {
			return bad("has a parameter that is not name=value in printable ASCII")
		}
		switch {
		case name == "use_ssl":
			if e.tls, err = strconv.ParseBool(value); err != nil {
				return bad("needs true or false for use_ssl")
			}
			tlsStated = true
		case name == "token":
			e.token = value
			e.headers.Set("authorization", "Bearer "+value)
		case name == "user_id":
			e.user = value
		case name == "user_agent":
			e.agent = value
		case strings.HasPrefix(name, "x-"):
			e.headers.Append(name, value)
		default: // as a header, a misspelt token would travel in the clear
			return bad("has a parameter other than use_ssl, token, user_id, user_agent and x- headers")
		}
	}
	if e.token != "" && !e.isLoopback() {
		if tlsStated && !e.tls {
			return bad("has use_ssl=false, but a token never goes to another machine in the clear")
		}
		e.tls = true
	}
	return e, nil
}

func (e endpoint) isLoopback() bool {
	ip, err := netip.ParseAddr(e.host)
	return e.host == "localhost" || err == nil && ip.IsLoopback()
}

func (e endpoint) address() string { return net.JoinHostPort(e.host, e.port) }

// dial prepares a connection, which the first call opens.
func (e endpoint) dial() (*grpc.ClientConn, error) {
	security := insecure.NewCredentials()
	if e.tls {
		security = credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	options := []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		// A fixed window bounds what the server may send ahead of the reader.
		grpc.WithStaticStreamWindowSize(8 << 20), grpc.WithStaticConnWindowSize(8 << 20),
		// Pings notice a dead server; by default gRPC servers allow no more than one in five minutes.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 5 * time.Minute}),
	}
	if e.isLoopback() {
		options = append(options, grpc.WithNoProxy())
	}
	return grpc.NewClient("passthrough:///"+e.address(), options...)
}

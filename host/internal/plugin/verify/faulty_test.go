//go:build unix

package verify

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/convert"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// Under the name errand-plugin-FAULT, the test binary is a plugin with that one
// fault. It is written against the protocol, since the SDK allows few of them.
func TestMain(m *testing.M) {
	if fault, ok := strings.CutPrefix(filepath.Base(os.Args[0]), "errand-plugin-"); ok {
		(&faulty{fault: fault}).serve()
		os.Exit(0)
	}
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

type faulty struct {
	pluginv1.UnimplementedPluginServer
	fault, token string
	streams      atomic.Int32

	everPlanned, sawCancel atomic.Bool
}

func (f *faulty) serve() {
	stdin := bufio.NewReader(os.Stdin)
	f.token, _ = stdin.ReadString('\n')
	options := []grpc.ServerOption{
		grpc.UnaryInterceptor(func(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			if err := f.admit(ctx); err != nil {
				return nil, err
			}
			return next(ctx, req)
		}),
	}
	if f.fault != "small-messages" {
		options = append(options, grpc.MaxRecvMsgSize(128<<20))
	}
	server := grpc.NewServer(options...)
	pluginv1.RegisterPluginServer(server, f)
	socket := filepath.Join(os.Getenv("PLUGIN_UNIX_SOCKET_DIR"), "socket")
	listener, _ := net.Listen("unix", socket)
	go func() { _ = server.Serve(listener) }()
	switch f.fault {
	case "chatty":
		fmt.Println("Starting up")
	case "wrong-socket":
		socket += ".missing"
	}
	fmt.Printf("1|1|unix|%s|grpc\n", socket)
	_, _ = io.Copy(io.Discard, stdin)
	if f.fault == "lingers" {
		time.Sleep(time.Hour)
	}
}

func (f *faulty) admit(ctx context.Context) error {
	sent := strings.Join(metadata.ValueFromIncomingContext(ctx, "errand-token"), "")
	if sent+"\n" == f.token || f.fault == "no-token" || f.fault == "any-token" && sent != "" {
		return nil
	}
	return status.Error(codes.Unauthenticated, "no")
}

func (f *faulty) Describe(context.Context, *pluginv1.DescribeRequest) (*pluginv1.DescribeResponse, error) {
	tool := &pluginv1.Tool{Name: "touch", Description: "Make a file.",
		InputSchema: []byte(`{"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}`)}
	d := &pluginv1.DescribeResponse{Name: f.fault, Tools: []*pluginv1.Tool{tool}}
	switch f.fault {
	case "tool-name":
		tool.Name = "two words"
	case "fickle":
		d.Version = time.Now().String()
	case "misnamed":
		d.Name = "other"
	case "schema-type":
		tool.OutputSchema = []byte(`{"type": "object", "properties": {"n": {"type": "int"}}}`)
	case "schema-ref":
		tool.OutputSchema = []byte(`{"type": "object", "properties": {"n": {"$ref": "#/$defs/none"}}}`)
	case "reserved-field":
		tool.OutputSchema = []byte(`{"type": "object", "properties": {"error": {"type": "string"}}}`)
	case "picky":
		d.SettingsSchema = []byte(`{"type": "object", "properties": {"site": {"type": "string"}}, "required": ["site"]}`)
	}
	return d, nil
}

func (f *faulty) Configure(_ context.Context, req *pluginv1.ConfigureRequest) (*pluginv1.ConfigureResponse, error) {
	if f.fault == "picky" && !strings.Contains(string(req.GetSettings()), "real") {
		return &pluginv1.ConfigureResponse{Error: &pluginv1.Error{Message: "no such site"}}, nil
	}
	return &pluginv1.ConfigureResponse{}, nil
}

func (f *faulty) EndSession(context.Context, *pluginv1.EndSessionRequest) (*pluginv1.EndSessionResponse, error) {
	if f.fault == "strict-sessions" {
		return nil, status.Error(codes.NotFound, "no such session")
	}
	return &pluginv1.EndSessionResponse{}, nil
}

func (f *faulty) Call(stream pluginv1.Plugin_CallServer) error {
	if err := f.admit(stream.Context()); err != nil && f.fault != "open-streams" {
		return err
	}
	defer f.streams.Add(-1)
	if f.streams.Add(1) > 40 && f.fault == "few-workers" {
		return status.Error(codes.ResourceExhausted, "no worker is free")
	}
	result := &pluginv1.CallResponse{Message: &pluginv1.CallResponse_Result{Result: &pluginv1.Result{}}}
	for {
		req, err := stream.Recv()
		switch {
		case status.Code(err) == codes.Canceled && f.fault == "dies-on-drop" && f.sawCancel.Load():
			os.Exit(3)
		case err != nil:
			return nil
		case req.GetPlan() != nil:
			plan := f.plan(req.GetPlan())
			f.everPlanned.CompareAndSwap(false, plan.GetError() == nil)
			_ = stream.Send(&pluginv1.CallResponse{Message: &pluginv1.CallResponse_Plan{Plan: plan}})
			if f.fault == "one-call" {
				return nil
			}
		case req.GetRun() != nil && f.everPlanned.Load():
			_ = os.WriteFile("ran", nil, 0o644)
			_ = stream.Send(result)
		case req.GetRun() != nil && f.fault != "runs-unplanned":
			return status.Error(codes.FailedPrecondition, "no plan")
		case req.GetRun() != nil, f.fault == "answers-cancel":
			_ = stream.Send(result)
		default:
			f.sawCancel.Store(true)
		}
	}
}

func (f *faulty) plan(req *pluginv1.PlanRequest) *pluginv1.Plan {
	refuse := func(code string) *pluginv1.Plan {
		return &pluginv1.Plan{Error: &pluginv1.Error{Code: code, Message: "no"}}
	}
	if req.GetTool() != "touch" {
		return refuse("not_found")
	}
	var in struct{ Path string }
	switch err := json.Unmarshal(req.GetInput(), &in); {
	case err != nil && f.fault == "crashes":
		panic(err)
	case err != nil && f.fault == "wrong-code":
		return refuse("internal")
	case err != nil || in.Path == "" && f.fault != "lax":
		return refuse("invalid_argument")
	}
	path := filepath.Join(string(req.GetSession().GetWorkspace()), in.Path)
	switch f.fault {
	case "relative":
		path = in.Path
	case "eager":
		_ = os.WriteFile(path, nil, 0o644)
	}
	return &pluginv1.Plan{Effects: []*pluginv1.Effect{convert.EffectToProto(sdk.Write(path))}}
}

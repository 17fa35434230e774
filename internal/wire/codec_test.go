package wire

import (
	"bytes"
	"testing"

	"google.golang.org/grpc/encoding"
	"google.golang.org/protobuf/proto"

	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

func TestEitherEndMayUseThePlainCodec(t *testing.T) {
	plain := encoding.GetCodecV2("proto")
	output := func(size int) proto.Message {
		return &pluginv1.CallResponse{Message: &pluginv1.CallResponse_Output{Output: &pluginv1.Output{Data: bytes.Repeat([]byte{0xff}, size), Skipped: 3}}}
	}
	if _, ok := output(0).(generated); !ok {
		t.Fatal("the messages of a call have no generated methods")
	}
	for _, message := range []proto.Message{
		output(1), output(5000), output(2 << 20),
		&pluginv1.CallRequest{Message: &pluginv1.CallRequest_Cancel{Cancel: &pluginv1.CancelRequest{}}},
		&pluginv1.CallRequest{Message: &pluginv1.CallRequest_Plan{Plan: &pluginv1.PlanRequest{Tool: "é", Execution: &pluginv1.Execution{TimeoutMs: new(int64(0))}}}},
		&pluginv1.EndSessionRequest{SessionId: "not generated"},
	} {
		for _, ends := range [][2]encoding.CodecV2{{Codec, plain}, {plain, Codec}} {
			got := message.ProtoReflect().New().Interface()
			data, err := ends[0].Marshal(message)
			if err == nil {
				err = ends[1].Unmarshal(data, got)
			}
			if err != nil || !proto.Equal(got, message) {
				t.Errorf("%.80v came back as %.80v: %v", message, got, err)
			}
		}
	}
}

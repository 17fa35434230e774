package wire

import (
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// Codec is gRPC's protobuf codec, except that it uses a message's generated
// methods where there are any. The bytes are the same, at a third of the cost.
var Codec encoding.CodecV2 = codec{encoding.GetCodecV2(proto.Name)}

type codec struct{ encoding.CodecV2 }

type generated interface {
	SizeVT() int
	MarshalToSizedBufferVT([]byte) (int, error)
	UnmarshalVT([]byte) error
}

func (c codec) Marshal(v any) (mem.BufferSlice, error) {
	message, ok := v.(generated)
	if !ok {
		return c.CodecV2.Marshal(v)
	}
	var buffer mem.Buffer
	if size, pool := message.SizeVT(), mem.DefaultBufferPool(); mem.IsBelowBufferPoolingThreshold(size) {
		buffer = make(mem.SliceBuffer, size)
	} else {
		buffer = mem.NewBuffer(pool.Get(size), pool)
	}
	_, err := message.MarshalToSizedBufferVT(buffer.ReadOnlyData())
	return mem.BufferSlice{buffer}, err
}

func (c codec) Unmarshal(data mem.BufferSlice, v any) error {
	message, ok := v.(generated)
	if !ok {
		return c.CodecV2.Unmarshal(data, v)
	}
	buffer := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer buffer.Free()
	return message.UnmarshalVT(buffer.ReadOnlyData())
}

version: v2
plugins:
  - local: protoc-gen-go
    out: .
    opt: paths=source_relative
  - local: protoc-gen-go-grpc
    out: .
    opt: paths=source_relative
  # The messages of a call are encoded without reflection.
  - local: protoc-gen-go-vtproto
    out: .
    opt: [paths=source_relative, features=marshal+unmarshal+size]
    types: [errand.plugin.v1.CallRequest, errand.plugin.v1.CallResponse]

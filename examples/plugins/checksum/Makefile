# On Debian, `build` needs python3-grpcio, python3-protobuf and protobuf-compiler,
# and `lint` also mypy, mypy-protobuf and flake8.

PROTO  ?= ../../../proto
PYTHON ?= /usr/bin/python3
PLUGIN := errand-plugin-checksum
PROTOC := protoc -I "$(PROTO)" errand/plugin/v1/plugin.proto errand/plugin/v1/effect.proto

.PHONY: build lint clean

build:
	$(PROTOC) --python_out=.

lint: build
	$(PROTOC) --mypy_out=quiet:.
	$(PYTHON) -m mypy $(PLUGIN)
	$(PYTHON) -m flake8 $(PLUGIN)

clean:
	rm -rf errand .mypy_cache

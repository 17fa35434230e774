// A session on errand's gRPC API, with the types that `npm run generate` makes.

import { fileURLToPath } from "node:url";

import { credentials, loadPackageDefinition } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { ZodType } from "zod";

import type { CallResponse__Output } from "./generated/errand/v1/CallResponse.js";
import type { HostClient } from "./generated/errand/v1/Host.js";
import type { ProtoGrpcType } from "./generated/host.js";

function connect(socket: string): HostClient {
  const protoFolder = process.env.ERRAND_PROTO ?? fileURLToPath(new URL("../../../proto", import.meta.url));
  // These options must be the ones that the types were generated with.
  const definition = loadSync("errand/v1/host.proto", {
    includeDirs: [protoFolder],
    longs: Number,
    enums: String,
    defaults: true,
    oneofs: true,
  });
  const { errand } = loadPackageDefinition(definition) as unknown as ProtoGrpcType;
  return new errand.v1.Host(`unix:${socket}`, credentials.createInsecure(), {
    // A result can be larger than the default of 4 MiB.
    "grpc.max_receive_message_length": -1,
    // A session ends with its connection, which by default is dropped after 30 idle minutes.
    "grpc.client_idle_timeout_ms": 2 ** 31 - 1,
  });
}

/** One agent in one workspace. */
export class Session {
  private constructor(
    private readonly host: HostClient,
    private readonly id: string,
  ) {}

  static open(socket: string, workspace: string): Promise<Session> {
    const host = connect(socket);
    return new Promise((resolve, reject) => {
      host.openSession({ options: { workspace } }, (error, response) => {
        if (response?.session) {
          resolve(new Session(host, response.session.id));
        } else {
          host.close();
          reject(error ?? new Error("errand opened no session"));
        }
      });
    });
  }

  /** Calls a tool, shows its output as it comes, and checks its result against a schema. */
  async call<T>(tool: string, input: object, schema: ZodType<T>): Promise<T> {
    const request = { sessionId: this.id, tool, input: JSON.stringify(input), streamOutput: true };
    const responses: AsyncIterable<CallResponse__Output> = this.host.call(request);
    for await (const { waiting, output, result } of responses) {
      if (waiting) {
        console.log(`* Waiting for \`errand approvals approve ${waiting.id}\``);
      } else if (output) {
        const stream = output.stream === "STREAM_STDERR" ? process.stderr : process.stdout;
        stream.write(output.data);
      } else if (result?.error) {
        throw new Error(`${tool}: ${result.error.code}: ${result.error.message}`);
      } else if (result) {
        return schema.parse(JSON.parse(result.json));
      }
    }
    throw new Error(`${tool}: the call ended without a result`);
  }

  /** Ends the connection, which closes the session and stops all that runs in it. */
  close(): void {
    this.host.close();
  }
}

// The two generations of the official SDK, behind what the tests need of either.

import assert from "node:assert/strict";

import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import type { Machine } from "./machine.js";

export type Fields = Record<string, unknown>;

export type Reply = { action: "accept" | "decline" | "cancel"; content?: Record<string, string> };

export interface Handlers {
  /** Answers a form. Without it, the client does not offer elicitation. */
  elicit?: (message: string) => Reply;
  toolsChanged?: (count: number | undefined) => void;
}

export interface CallOptions {
  signal?: AbortSignal;
  onprogress?: (progress: { message?: string }) => void;
}

export interface Connection {
  listTools(): Promise<{ tools: { name: string; outputSchema?: object }[] }>;
  /** Once tools are listed, the SDK checks each result against its output schema. */
  call(name: string, input: Fields, options?: CallOptions): Promise<Fields>;
  close(): Promise<void>;
}

const info = { name: "errand-interop", version: "1.0.0" };

function clientOptions({ elicit, toolsChanged }: Handlers) {
  const onChanged = (_: Error | null, tools: unknown[] | null) => toolsChanged?.(tools?.length);
  return { capabilities: elicit ? { elicitation: { form: {} } } : {}, listChanged: toolsChanged && { tools: { onChanged } } };
}

async function connect1(machine: Machine, handlers: Handlers): Promise<Connection> {
  const client = new Client1(info, clientOptions(handlers));
  const { elicit } = handlers;
  if (elicit) {
    client.setRequestHandler(ElicitRequestSchema, (request) => elicit(request.params.message));
  }
  await client.connect(new Stdio1(machine.server));
  return {
    listTools: () => client.listTools(),
    call: (name, input, options) => client.callTool({ name, arguments: input }, undefined, options),
    close: () => client.close(),
  };
}

async function connect2(machine: Machine, handlers: Handlers): Promise<Connection> {
  const client = new Client2(info, { ...clientOptions(handlers), versionNegotiation: { mode: { pin: "2026-07-28" } } });
  const { elicit } = handlers;
  if (elicit) {
    client.setRequestHandler("elicitation/create", (request) => elicit(request.params.message));
  }
  await client.connect(new Stdio2(machine.server));
  assert.equal(client.getNegotiatedProtocolVersion(), "2026-07-28");
  return {
    listTools: () => client.listTools(),
    call: (name, input, options) => client.callTool({ name, arguments: input }, options),
    close: () => client.close(),
  };
}

export const clients = {
  "@modelcontextprotocol/sdk 1": connect1,
  "@modelcontextprotocol/client 2, on revision 2026-07-28": connect2,
};

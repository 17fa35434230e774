import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

import { clients, type Fields, type Handlers, type Reply } from "./clients.js";
import { alive, eventually, Machine } from "./machine.js";

function fields(result: Fields): Fields {
  assert.ok(!result.isError, JSON.stringify(result));
  return result.structuredContent as Fields;
}

/** Checks that both forms of a refusal give its code, and returns its error. */
function refusal(result: Fields, code: string): { message: string; request_id?: string } {
  const { error } = result.structuredContent as { error?: { code: string; message: string } };
  assert.ok(result.isError && error?.code === code, JSON.stringify(result));
  assert.ok(JSON.stringify(result.content).includes(code));
  return error;
}

for (const [sdk, connect] of Object.entries(clients)) {
  const start = async (t: TestContext, handlers: Handlers = {}) => {
    const machine = new Machine();
    const client = await connect(machine, handlers);
    t.after(async () => {
      await client.close();
      machine.remove();
    });
    return { machine, client, tools: (await client.listTools()).tools };
  };

  await test(`${sdk}: every tool gives a result that fits its schema`, async (t) => {
    const { client, machine, tools } = await start(t);
    const uncalled = new Map(tools.map((tool) => [tool.name, tool.outputSchema]));
    const call = async (name: string, input: Fields) => {
      const result = fields(await client.call(name, input));
      const schema = uncalled.get(name);
      assert.ok(schema, `${name} has an output schema`);
      // A schema that took anything would pass the SDK's check too.
      const spoiled = Object.fromEntries(Object.keys(result).map((key) => [key, key === "call_id" ? "id" : [[]]]));
      assert.equal(new AjvJsonSchemaValidator().getValidator(schema)(spoiled).valid, false, name);
      uncalled.delete(name);
      return result;
    };

    const written = await call("write_file", { file_path: "src/a.txt", content: "one\ntwo\n" });
    await call("edit_file", { file_path: "src/a.txt", old_string: "two", new_string: "2", expected_version: written.version });
    assert.equal(machine.read("src/a.txt"), "one\n2\n");
    assert.equal((await call("read_file", { file_path: "src/a.txt" })).content, "one\n2\n");
    assert.match(JSON.stringify((await call("list_directory", { path: "src" })).entries), /a\.txt/);
    assert.deepEqual((await call("search", { pattern: "o.e" })).matches, [{ path: "src/a.txt", line: 1, text: "one" }]);
    assert.deepEqual((await call("find_files", { pattern: "*.txt" })).files, ["src/a.txt"]);

    const patched = await call("apply_patch", { patch: "--- a/src/a.txt\n+++ b/src/a.txt\n@@ -1,2 +1,2 @@\n-one\n+1\n 2\n" });
    assert.equal(machine.read("src/a.txt"), "1\n2\n");
    await call("undo_call", { call_id: patched.call_id });
    assert.equal(machine.read("src/a.txt"), "one\n2\n");

    const command = await call("local_exec", { command: "echo hello; exit 3" });
    assert.deepEqual([command.stdout, command.exit_code], ["hello\n", 3]);
    assert.equal((await call("read_output", { call_id: command.call_id })).content, "hello\n");

    const { terminal_id } = await call("terminal_start", { command: "tr a-z A-Z" });
    await call("terminal_write", { terminal_id, input: "shout\n" });
    assert.match(String((await call("terminal_read", { terminal_id, until: "SHOUT", wait_seconds: 45 })).output), /SHOUT/);
    assert.match(JSON.stringify((await call("terminal_list", {})).terminals), /tr a-z/);
    assert.equal((await call("terminal_stop", { terminal_id })).running, false);

    assert.equal((await call("create_agent", { name: "scout", capabilities: ["search"] })).agent, "builder/scout");
    assert.deepEqual([...uncalled.keys()], []);
  });

  await test(`${sdk}: empty results and errors fit the schemas too`, async (t) => {
    const { client, tools } = await start(t);
    assert.deepEqual(fields(await client.call("search", { pattern: "absent" })).matches, []);
    assert.deepEqual(fields(await client.call("find_files", { pattern: "absent" })).files, []);
    assert.deepEqual(fields(await client.call("list_directory", {})).entries, []);
    assert.deepEqual(fields(await client.call("terminal_list", {})).terminals, []);
    assert.deepEqual(fields(await client.call("create_agent", { name: "idle", capabilities: [] })).capabilities, []);
    assert.equal(fields(await client.call("local_exec", { command: "kill -KILL $$" })).exit_code, null);
    for (const { name } of tools) {
      refusal(await client.call(name, { no_such_field: true }), "invalid_argument");
    }
  });

  await test(`${sdk}: a refusal says why, and an approval lets the same call run`, async (t) => {
    const { client, machine } = await start(t);
    assert.match(refusal(await client.call("read_file", { file_path: ".env" }), "denied").message, /Ask the operator for the value/);

    const input = { command: "echo ran | tee -a log" };
    const { request_id } = refusal(await client.call("local_exec", input), "approval_required");
    machine.errand("approvals", "approve", request_id ?? "");
    fields(await client.call("local_exec", input));
    assert.equal(machine.read("log"), "ran\n");
  });

  await test(`${sdk}: elicitation approves, remembers and denies`, async (t) => {
    const replies: Reply[] = [{ action: "decline" }, { action: "accept", content: { scope: "session" } }];
    const shown: string[] = [];
    const elicit = (message: string): Reply => replies[shown.push(message) - 1] ?? { action: "decline" };
    const { client, machine } = await start(t, { elicit });
    const input = { command: "echo ran | tee -a log" };

    refusal(await client.call("local_exec", input), "denied");
    assert.equal(machine.read("log"), "");
    fields(await client.call("local_exec", input));
    fields(await client.call("local_exec", input));
    assert.equal(machine.read("log"), "ran\nran\n");
    assert.deepEqual(shown.map((message) => message.includes(input.command)), [true, true]);
  });

  await test(`${sdk}: a long call reports progress, and canceling stops its command`, async (t) => {
    const { client, machine } = await start(t);
    const abort = new AbortController();
    const progress: (string | undefined)[] = [];
    const call = client.call("local_exec", { command: "echo $$ >pid; exec sleep 600" }, {
      signal: abort.signal,
      onprogress: ({ message }) => progress.push(message),
    });
    await eventually("it runs", () => progress.includes("Running") && machine.read("pid").endsWith("\n"));
    abort.abort();
    await assert.rejects(call);
    await eventually("it ends", () => !alive(Number(machine.read("pid"))));
    assert.equal(fields(await client.call("local_exec", { command: "true" })).exit_code, 0);
  });

  await test(`${sdk}: the client hears when its tools change`, async (t) => {
    let count: number | undefined;
    const { machine, tools } = await start(t, { toolsChanged: (n) => (count = n) });
    machine.errand("agent", "update", "builder", "--remove-builtin-tool", "search");
    await eventually("two tools go", () => count === tools.length - 2);
  });
}

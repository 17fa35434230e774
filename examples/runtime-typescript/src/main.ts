// A small agent runtime on errand's gRPC API. A script stands in for the model:
// it finds a failing test, reads the code, edits it and runs the tests again.
// With `errand serve` running on ../runtime/config.hcl:
//
//   npm ci && npm run build
//   cp -r ../runtime/testdata/project /tmp/project
//   node out/main.js SOCKET /tmp/project

import { resolve } from "node:path";

import { z } from "zod";

import { Session } from "./session.js";

// The one mistake that the script knows, where a model would think.
const mistake = "i := 1;";
const correction = "i := 0;";

// The parts of the tools' results that the script uses.
const Command = z.object({ exit_code: z.number().nullable(), stdout: z.string() });
const Found = z.object({ matches: z.array(z.object({ path: z.string() })) });
const Read = z.object({ version: z.string() });
const Edited = z.object({ diff: z.string() });

function runTests(session: Session): Promise<z.infer<typeof Command>> {
  console.log("* Running the tests");
  return session.call("local_exec", { command: "go test ./..." }, Command);
}

async function mend(session: Session): Promise<void> {
  const before = await runTests(session);
  if (before.exit_code === 0) {
    return;
  }
  const name = /--- FAIL: Test(\w+)/.exec(before.stdout)?.[1];
  if (name === undefined) {
    throw new Error("no test failed, and yet the tests did not pass");
  }

  console.log(`* Looking for the function ${name}`);
  const found = await session.call("search", { pattern: `func ${name}(`, literal: true }, Found);
  const path = found.matches[0]?.path;
  if (path === undefined) {
    throw new Error(`there is no function ${name}`);
  }

  console.log(`* Reading and editing ${JSON.stringify(path)}`);
  const { version } = await session.call("read_file", { file_path: path }, Read);
  // With the version, the edit is refused if someone has changed the file since.
  const edit = { file_path: path, old_string: mistake, new_string: correction, expected_version: version };
  const { diff } = await session.call("edit_file", edit, Edited);
  process.stdout.write(diff);

  const after = await runTests(session);
  if (after.exit_code !== 0) {
    throw new Error("the tests still fail");
  }
}

async function run(socket: string, workspace: string): Promise<void> {
  const session = await Session.open(resolve(socket), resolve(workspace));
  try {
    await mend(session);
  } finally {
    session.close();
  }
}

const [socket, workspace, ...extra] = process.argv.slice(2);
if (socket === undefined || workspace === undefined || extra.length > 0) {
  console.error("usage: node out/main.js SOCKET WORKSPACE");
  process.exit(2);
}
try {
  await run(socket, workspace);
} catch (error) {
  console.error("runtime:", error instanceof Error ? error.message : error);
  process.exitCode = 1;
}

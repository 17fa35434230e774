// A scratch machine for one test, and ways to look at it from outside MCP.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const errand = process.env.ERRAND ?? "errand";

const config = `
execution { enabled = true }
environment { login_shell = false }

agent "builder" {
  working_directory = "work"
  capabilities      = ["local_execution", "file_read", "file_write", "search", "terminal", "resource_management"]
}

policy {
  default    = "allow"
  unanalyzed = "allow"

  ask "careful" { run = ["tee *"] }
  deny "secrets" {
    read   = ["**/.env"]
    reason = "Ask the operator for the value."
  }
}
`;

export class Machine {
  private readonly root = mkdtempSync(join(tmpdir(), "errand-"));
  private readonly env = {
    PATH: process.env.PATH ?? "",
    HOME: join(this.root, "home"),
    ERRAND_CONFIG: join(this.root, "config.hcl"),
    ERRAND_STATE_DIR: join(this.root, "state"),
  };

  /** How a client starts the server. */
  readonly server = { command: errand, args: ["mcp"], env: this.env };

  constructor() {
    mkdirSync(this.env.HOME);
    mkdirSync(join(this.root, "work"));
    writeFileSync(this.env.ERRAND_CONFIG, config);
  }

  /** Runs errand as the operator would. */
  errand(...args: string[]): string {
    return execFileSync(errand, args, { env: this.env, encoding: "utf8", stdio: "pipe" });
  }

  /** A file of the workspace, or "" if there is none. */
  read(name: string): string {
    const path = join(this.root, "work", name);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}

export async function eventually(what: string, condition: () => boolean): Promise<void> {
  const deadline = Date.now() + 60_000;
  while (!condition()) {
    if (Date.now() > deadline) {
      throw new Error(`gave up waiting: ${what}`);
    }
    await setTimeout(10);
  }
}

export function alive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

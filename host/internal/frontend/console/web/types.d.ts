// The JSON that the Go files beside this folder serve. Only the type checker reads this file.

type Decision = "allow" | "ask" | "deny";

interface Rule { name: string; file: string; line: number }
interface Effect { subject: string; decision: Decision; rule: Rule | null; why: string; reason: string }
interface Field { name: string; text: string }
interface Problem { severity: "error" | "warning"; summary: string; detail: string; line?: number; column?: number }

interface Snapshot {
  requests: RequestSummary[];
  queue_problem?: string;
  record_revision: string;
  config_version: string;
  config_problem?: string;
}

interface RequestSummary {
  id: string; agent: string; tool: string; summary: string; created: string; expires: string; session_ended: boolean;
  caller_left: boolean;
}

interface ApprovalRequest extends RequestSummary {
  workspace: string;
  preview: { title?: string; body?: string; format?: string };
  input: Field[];
  effects: Effect[];
  exact: { description: string } | null;
  widened: { description: string } | null;
  reach: { any_content: boolean; any_traffic: boolean };
}

interface Answer { approve: boolean; scope?: "session" | "always"; widen?: boolean; note?: string }

interface Grant {
  id: string; scope: "session" | "always"; agent: string; workspace: string; description: string; approver: string; created: string;
}

interface CallSummary {
  id: string; time: string; agent: string; tool: string; summary: string; decision: Decision | "";
  state: "running" | "finished" | "refused" | "interrupted"; outcome: string; succeeded: boolean; duration_ms: number;
  denied: boolean; approver: string;
}

interface CallPage { waiting: RequestSummary[]; calls: CallSummary[]; more: boolean; agents?: string[]; tools?: string[] }

interface Call extends CallSummary {
  session: string; workspace: string; rule: Rule | null;
  input: Field[]; effects: Effect[]; result: Field[]; error?: string; omitted?: string[];
}

interface Span { text: string; color?: string; background?: string; bold?: true; faint?: true; italic?: true; underline?: true }
interface Chunk { spans: Span[]; style: string; dropped: number; next: number; total: number }
interface Matches { lines: { line: number; text: string; context: number }[]; count: number }
interface Bucket { start: string; allow: number; ask: number; deny: number; unjudged: number }

interface Agent {
  name: string; capabilities: string[]; working_directory: string | null; runtime: string; built_in: boolean;
  sandbox: { enabled: boolean };
}

interface Settings {
  path: string; version: string; values: Record<string, string>;
  agents: Agent[]; policy: string; policy_line: number; agent_warnings: Record<string, string>;
  agent_mentions: Record<string, string[]>; fixed?: string[];
}

interface StarterOffer { file?: string; sandbox?: boolean; policy?: string }

interface Connection { client: string; project?: string; command: string; faults?: string[]; obstacles?: string[]; unseen?: string[] }
interface Clients { connected: Connection[]; others: string[] }

interface LayerFile {
  layer: "machine" | "user" | "project"; path: string; settings: string[]; rules: number; awaits_trust: boolean;
  source: string; digest: string; trusted: boolean;
}

interface PresetFile { name: string; summary: string; source: string; used: boolean }
interface PolicySources { files: LayerFile[]; presets: PresetFile[]; problems: string[] }

interface PluginStatus {
  name: string; version?: string; standard: boolean; enabled: boolean; pinned: boolean; approver: boolean;
  binary?: string; bin_dir?: string; tools: string[]; health: "ok" | "disabled" | "failing"; problem?: string;
}

interface Explanation { decision: Decision; effects: Effect[]; not_offered?: string }

interface Review {
  diff: string;
  problems: Problem[];
  tests: { name: string; file: string; line: number; passed: boolean; expect: Decision; decision?: Decision; effects: Effect[]; error?: string }[];
  replayed: number;
  changed: number;
  changes: { count: number; agent: string; tool: string; summary: string; was: Decision; decision: Decision; decisive: Effect }[];
  skipped: Record<string, number>;
  partial: boolean;
}

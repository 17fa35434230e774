// The JSON that sessions.go serves. Only the type checker reads this file.

interface SessionSummary {
  session: string; client: string; agent: string; workspace: string; started: string; last_call: string;
  calls: number; refused: number; failed: number;
}

interface ListedSession extends SessionSummary { changed_files: number }
interface SessionCall extends CallSummary { changed_files: number }
interface HostContact { host: string; state: "reached" | "allowed" | "refused" }
interface Session extends SessionSummary { latest: SessionCall[]; problems: SessionCall[]; hosts?: HostContact[] }

/** The changes of a session or a call, or of one path in them. */
type Scope = ({ session: string } | { call: string }) & { workspace?: string; path?: string };

type ChangeKind = "created" | "modified" | "deleted" | "unknown";

interface FileDiff { path: string; change: ChangeKind; folder?: boolean; diff?: string; withheld?: boolean; masked?: boolean }

interface FileChange extends FileDiff {
  workspace: string; not_kept?: string; flagged?: string; uncertain?: boolean; undone?: boolean; deferred?: boolean;
}

interface PathReason { path: string; reason: string }
interface UndoResult { call_id?: string; calls: string[]; files: FileDiff[]; conflicts: PathReason[]; skipped: PathReason[] }

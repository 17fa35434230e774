package verify

// rules are in the order in which they are tried. "order" comes before any
// plan, so that its `run` has nothing to start, however faulty the plugin.
func rules() []rule {
	return []rule{{
		name: "handshake", try: (*subject).handshake, vital: true,
		passed: "it starts, and answers on the socket that it names",
		fix: "Be executable, read the token from the first line of stdin, listen on a socket in $PLUGIN_UNIX_SOCKET_DIR, " +
			"and then print `1|1|unix|PATH|grpc` as the first line of stdout. Answer grpc.health.v1.Health/Check, if only with UNIMPLEMENTED.",
	}, {
		name: "description", try: (*subject).describe, vital: true,
		passed: "its name and tools are well formed, and the same each time",
		fix:    "Answer Describe with the same tools each time. Each has a name of its own and an input schema of an object.",
	}, {
		name: "schemas", try: (*subject).schemas,
		passed: "its JSON Schemas are valid",
		fix:    "Write each schema in JSON Schema 2020-12, complete in itself. Results have no field `call_id` or `error`: those are the host's.",
	}, {
		name: "configure", try: (*subject).configureTwice, vital: true,
		passed: "it takes a configuration, and then another",
		fix:    "Accept Configure before the first call and whenever it comes again. If the plugin needs real settings, give them with --settings.",
	}, {
		name: "token", try: (*subject).token,
		passed: "it refuses requests with no token or a wrong one",
		fix: "Answer UNAUTHENTICATED to every request whose `errand-token` metadata is not the line that came on stdin. " +
			"Otherwise a command could call the plugin and skip the policy.",
	}, {
		name: "order", try: (*subject).order, calls: true,
		passed: "it refuses to run what was not planned",
		fix:    "When `run` comes without a plan on that stream, end the stream with FAILED_PRECONDITION.",
	}, {
		name: "bad input", try: (*subject).badInput, calls: true,
		passed: "it refuses input that does not fit a tool's schema, and unknown tools",
		fix:    "The host passes input on unchecked. Answer what does not fit with a plan whose error has the code invalid_argument, and keep the stream open.",
	}, {
		name: "large input", try: (*subject).largeInput, calls: true,
		passed: "it takes a message of 9 MiB",
		fix:    "Raise the gRPC server's limit on received messages, which is usually 4 MiB, to 128 MiB.",
	}, {
		name: "plans", try: (*subject).plans, calls: true,
		passed: "its plans are well formed, and change nothing in the workspace",
		fix:    "A plan names absolute paths and whole commands. Change nothing until `run` comes: the policy has not been consulted yet.",
	}, {
		name: "stream reuse", try: (*subject).reuse, calls: true,
		passed: "one stream carries one call after another",
		fix:    "Keep reading a Call stream after each answer. A new plan replaces one that was not run.",
	}, {
		name: "side by side", try: (*subject).sideBySide, calls: true,
		passed: "it serves many streams at once",
		fix:    "The host keeps a stream open for each call and for a few idle ones. Serve at least 72 at once, and other requests besides.",
	}, {
		name: "cancellation", try: (*subject).cancellation, calls: true,
		passed: "it ignores a late cancel, and survives streams that are closed or dropped",
		fix:    "Send nothing for a `cancel` that comes while nothing runs. When a stream ends, stop its call, end your side and go on serving.",
	}, {
		name: "sessions", try: (*subject).sessions,
		passed: "EndSession and Diagnose answer, or are left out",
		fix:    "Answer EndSession, also for a session that made no call, and Diagnose; or answer them with UNIMPLEMENTED.",
	}, {
		name: "exit", try: (*subject).exit,
		passed: "it exits when its host is gone",
		fix:    "Keep reading stdin after the token. At its end the host is gone: stop all calls, and exit.",
	}}
}

var binCheck = rule{
	name:   "bin",
	passed: "the programs in bin/ can be run",
	fix:    "Put programs directly in bin/, executable (`chmod +x`), and save scripts with LF line ends and no BOM.",
}

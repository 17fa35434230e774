package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestRecordIsNotPrunedByADetachedCommand(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	prune := "env -i ERRAND_CONFIG=" + s.Config + " ERRAND_STATE_DIR=" + s.State + " " + filepath.Join(testkit.BinDir(t), "errand") + " records prune --until 0s"
	// The subshell that starts it has gone by the time it runs.
	s.Put("prune.sh", "#!/bin/sh\nuntil [ -e orphaned ]; do sleep 0.01; done\n"+prune+" 2>said\ntouch done\n")
	s.MCP().Exec("(setsid ./prune.sh &); touch orphaned; until [ -e done ]; do sleep 0.01; done")
	if said := s.Get("said"); !strings.Contains(said, "refusing to open the record") {
		t.Errorf("prune said %q", said)
	}
}

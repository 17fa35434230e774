package sandbox

import (
	"fmt"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func (m *machine) approve(tool string, input testkit.Input) {
	m.Helper()
	asked := m.host.Call(tool, input)
	if output, ok := m.cli("approvals", "approve", asked.RequestID()); !ok {
		m.Fatalf("%s\n%s", asked.Text(), output)
	}
}

func TestTheSessionHasALoopbackOfItsOwn(t *testing.T) {
	asEachUser(t, func(m *machine) {
		machines := m.server(served)
		m.start("", "")
		id, url := m.terminal("serve hello", `http://\S+/`)
		m.want(get(url), "hello")
		m.want(m.works("fetch "+url), "hello")
		m.fails("fetch " + machines.URL)
		m.want(machines.hosts(), "")

		// A change of the configuration does not cut the server off.
		m.configure("", `network = "policy"`)
		m.want(m.works("fetch "+url), "hello")

		m.host.OK("terminal_stop", testkit.Input{"terminal_id": id})
		m.want(get(url), "")
	})
}

func TestWithTheNetworkOffHostsAreRefusedAtOnce(t *testing.T) {
	m := asOneUser(t)
	upstream := m.server(served)
	m.Env = append(m.Env, "HTTP_PROXY="+upstream.URL)
	m.start("allow \"all\" {\nconnect = [\"*\"]\n}", "")
	result := m.inside("fetch http://a.example/ 2>&1 | tail -1")
	m.want(fmt.Sprint(result.Fields["blocked_hosts"]), "[a.example]")
	m.wantIn(fmt.Sprint(result.Fields["notes"]), "It has no network")
	m.want(m.host.Call("local_exec", testkit.Input{"command": "true", "connect": []string{"a.example"}}).Code(), "denied")
	m.want(upstream.hosts(), "")
}

func TestWithTheNetworkOpenItIsTheMachines(t *testing.T) {
	m := asOneUser(t)
	m.outside("echo mauve >.env")
	m.start("", "network = true")
	m.want(m.works("fetch "+m.server(served).URL), "served")
	m.fails("cat .env")
}

func TestHostsAreJudgedOneByOne(t *testing.T) {
	asEachUser(t, func(m *machine) {
		upstream := m.server(served)
		m.Env = append(m.Env, "HTTP_PROXY="+upstream.URL)
		m.start("allow \"registry\" {\nconnect = [\"*.registry.example\"]\n}\ndeny \"no\" {\nconnect = [\"bad.registry.example\"]\n}", `network = "policy"`)
		result := m.inside("for host in a.registry.example a.registry.example:81 bad.registry.example other.example; do fetch http://$host/ 2>&1 | tail -1; done")
		m.want(fmt.Sprint(result.Fields["reached_hosts"], result.Fields["blocked_hosts"]),
			"[a.registry.example] [a.registry.example:81 bad.registry.example other.example]")
		m.wantIn(result.Text(), "served", `connect: ["a.registry.example:81"]`)
		row, _ := m.cli("records", "show", result.Str("call_id"))
		m.wantIn(row, "reached_hosts", "blocked_hosts")
		m.want(upstream.hosts(), "a.registry.example")

		// An approval holds for its own call, and not for one that runs beside it.
		approved := testkit.Input{
			"command": "echo $$ >pid; until [ -e go ]; do sleep 0.01; done; fetch http://other.example/", "connect": []string{"other.example"},
		}
		m.approve("local_exec", approved)
		call := m.host.Start("local_exec", approved)
		m.PIDIn("pid")
		m.want(fmt.Sprint(m.inside("fetch http://other.example/; touch go").Fields["blocked_hosts"]), "[other.example]")
		result = m.host.Finish(call)
		m.want(fmt.Sprint(result.Str("stdout"), result.Fields["blocked_hosts"]), "served<nil>")
		m.wantIn(m.works("fetch http://other.example/"), "blocked")
		m.want(m.host.Call("local_exec", testkit.Input{"command": "true", "connect": []string{"bad.registry.example"}}).Code(), "denied")

		// A terminal's refusals come with its output.
		id := m.host.OK("terminal_start", testkit.Input{"command": "until [ -e later ]; do sleep 0.01; done; fetch http://late.example/"}).Str("terminal_id")
		m.works("touch later")
		m.want(fmt.Sprint(m.await(id, "blocked").Fields["blocked_hosts"]), "[late.example]")
	})
}

func TestOnlyTheNamedServicesOfThisMachineAreReached(t *testing.T) {
	asEachUser(t, func(m *machine) {
		named, other := m.server(served), m.server(served)
		m.start(fmt.Sprintf("allow \"service\" {\nconnect = [\"localhost:%s\"]\n}", named.port), `network = "policy"`)
		m.wantIn(m.works(`exec 5<>/dev/tcp/localhost/`+named.port+`; printf 'GET / HTTP/1.0\r\n\r\n' >&5; cat <&5`), "served")
		m.fails("fetch " + other.URL)
		m.want(other.hosts(), "")

		asked := testkit.Input{"command": "fetch " + other.URL, "connect": []string{"localhost:" + other.port}}
		m.approve("local_exec", asked)
		result := m.host.OK("local_exec", asked)
		m.want(fmt.Sprint(result.Str("stdout"), result.Fields["reached_hosts"]), "served[localhost:"+other.port+"]")
		m.fails("fetch " + other.URL)
	})
}

package launcher

import "context"

// EndSession has the plugin release what it keeps for a session, if it is running.
func (p *Plugin) EndSession(ctx context.Context, id string) error {
	if p.instance == nil {
		return nil
	}
	conn := p.instance.running()
	if conn == nil {
		return nil
	}
	return conn.EndSession(ctx, id)
}

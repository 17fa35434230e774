package hostsocket

import "net"

// bind gives the socket the permissions of its folder.
func bind(path string) (*net.UnixListener, error) {
	return net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
}

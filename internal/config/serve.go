package config

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
)

// DefaultListen is where "docket serve" listens unless told otherwise.
const DefaultListen = "127.0.0.1:8742"

// Serve configures "docket serve".
type Serve struct {
	Listen string `yaml:"listen"`
}

func (s *Serve) complete(src *source) error {
	s.Listen = cmp.Or(s.Listen, DefaultListen)
	if err := CheckAddress(s.Listen); err != nil {
		return src.fault("serve.listen", err)
	}
	return nil
}

// CheckAddress refuses an address to listen on that is not HOST:PORT. No host
// means every interface, and port 0 any free port.
func CheckAddress(address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%q is not an address such as %s", address, DefaultListen)
	}
	return nil
}

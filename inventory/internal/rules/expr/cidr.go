package expr

import (
	"errors"
	"math/big"
	"net"
	"net/netip"

	"github.com/zclconf/go-cty/cty"
)

var errNotPrefix = errors.New("the first argument must be a prefix such as 10.0.0.0/24")

func cidrHost(args []string) (cty.Value, error) {
	prefix, err := netip.ParsePrefix(args[0])
	if err != nil {
		return cty.NilVal, errNotPrefix
	}
	size := new(big.Int).Lsh(big.NewInt(1), uint(prefix.Addr().BitLen()-prefix.Bits()))
	n, whole := new(big.Int).SetString(args[1], 10)
	if whole && n.Sign() < 0 {
		n.Add(n, size) // counted from the end
	}
	if !whole || n.Sign() < 0 || n.Cmp(size) >= 0 {
		return cty.NilVal, errors.New("the prefix has no host with that number")
	}
	octets := prefix.Masked().Addr().AsSlice()
	n.Add(n, new(big.Int).SetBytes(octets))
	host, _ := netip.AddrFromSlice(n.FillBytes(octets))
	return text(host.String())
}

func cidrNetmask(args []string) (cty.Value, error) {
	prefix, err := netip.ParsePrefix(args[0])
	if err != nil || !prefix.Addr().Is4() {
		return cty.NilVal, errNotPrefix
	}
	return text(net.IP(net.CIDRMask(prefix.Bits(), 32)).String())
}

// cidrContains is OpenTofu's, except that the other address family is simply not contained.
func cidrContains(args []string) (cty.Value, error) {
	prefix, err := netip.ParsePrefix(args[0])
	if err != nil {
		return cty.NilVal, errNotPrefix
	}
	if inner, err := netip.ParsePrefix(args[1]); err == nil {
		return cty.BoolVal(inner.Bits() >= prefix.Bits() && prefix.Contains(inner.Addr())), nil
	}
	ip, err := netip.ParseAddr(args[1])
	if err != nil {
		return cty.NilVal, errors.New("the second argument must be an IP address or a prefix")
	}
	return cty.BoolVal(prefix.Contains(ip)), nil
}

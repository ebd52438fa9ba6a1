package address

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	candidate := func(host string, kind Kind, network string) Candidate {
		return Candidate{Address: Address{Host: host}, Kind: kind, Network: network}
	}
	cloud := append([]Candidate{
		candidate("198.51.100.1", Alias, ""), candidate("10.0.0.5", Private, ""), candidate("10.1.0.5", Private, "back"),
		candidate("203.0.113.5", Public, ""), candidate("2001:db8::5", IPv6, ""), candidate("127.0.0.1", Published, ""),
	}, OfName("web1", "")...)
	hypervisor := []Candidate{candidate("10.0.0.5", Private, ""), candidate("203.0.113.5", Private, "")}
	for _, c := range []struct {
		among       []Candidate
		order, want string
	}{
		{cloud, "", "203.0.113.5"},
		{cloud, "ipv6 private", "2001:db8::5"},
		{cloud, "network:front network:back", "10.1.0.5"},
		{cloud, "10.1.0.0/16 private", "10.1.0.5"},
		{cloud, "published", "127.0.0.1"},
		{cloud, "name private", "web1"},
		{cloud, "198.51.100.0/24", ""},
		{hypervisor, "", "10.0.0.5"},
		{hypervisor, "public", "203.0.113.5"},
		{OfName("web1", ""), "", ""},
		{OfName("two words", ""), "name", ""},
		{OfName("localhost", ""), "name", ""},
		{OfName("101", ""), "name", ""},
	} {
		var order Order
		for text := range strings.FieldsSeq(c.order) {
			p, err := ParsePreference(text)
			if err != nil {
				t.Fatal(err)
			}
			order = append(order, p)
		}
		if got, ok := order.Choose(c.among); got.Host != c.want || ok != (c.want != "") {
			t.Errorf("%q among %v gives %q, want %q", c.order, c.among, got.Host, c.want)
		}
	}
}

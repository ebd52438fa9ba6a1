package address

import (
	"strings"
	"testing"
)

func TestReach(t *testing.T) {
	for want, hosts := range map[Reach]string{
		Loopback: "127.0.0.1 127.1.2.3 ::1 169.254.0.7 fe80::1 fe80::1%eth0",
		Bridge:   "172.17.0.1 172.31.0.1 192.168.122.1 10.88.0.1 10.42.3.0 10.42.3.1 10.244.0.1",
		Outside: `172.16.0.1 172.17.0.2 172.17.1.1 172.17.0.10 172.32.0.1 192.168.122.10 10.88.0.2 10.42.3.2 10.244.0.11
			10.0.0.1 203.0.113.1 2001:db8::1 localhost 172.17.0.1.example.com`,
	} {
		for host := range strings.FieldsSeq(hosts) {
			if got := (Address{Host: host}).Reach(); got != want {
				t.Errorf("the reach of %s is %d, want %d", host, got, want)
			}
		}
	}
}

func TestFarthest(t *testing.T) {
	for texts, want := range map[string]string{
		"127.0.0.1 172.17.0.1 10.0.0.5 2001:db8::5": "10.0.0.5 2001:db8::5",
		"fe80::1 172.17.0.1":                        "172.17.0.1",
		"127.0.0.1 ::1":                             "127.0.0.1 ::1",
		"dhcp 10.0.0.0/24":                          "",
	} {
		var got []string
		for _, c := range Farthest(Among(strings.Fields(texts))) {
			got = append(got, c.Host)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("the farthest of %s are %s, want %s", texts, got, want)
		}
	}
}

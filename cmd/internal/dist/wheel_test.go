package main

import "testing"

func TestPythonVersion(t *testing.T) {
	for module, want := range map[string]string{
		"v1.2.3":                             "1.2.3",
		"v1.2.3-rc.1":                        "1.2.3rc1",
		"v0.0.0-20260102030405-0123456789ab": "0.0.0.dev20260102030405",
		"v1.2.4-0.20260102030405-0123456789ab+dirty": "1.2.4.dev20260102030405",
		"(devel)": "0.0.0.dev0",
	} {
		if got := pythonVersion(module); got != want {
			t.Errorf("%s: got %s, want %s", module, got, want)
		}
	}
}

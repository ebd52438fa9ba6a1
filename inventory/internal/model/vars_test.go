package model

import (
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/base/value"
)

func TestASecretInsideAValueIsMasked(t *testing.T) {
	for text, want := range map[string]bool{
		`{"db": {"pass": "x"}}`:                         true,
		`{"passwords": {"root": "x"}}`:                  true,
		`{"bypass": "x", "address": "y"}`:               false,
		`{"password": "x"}`:                             true,
		`[{"db": {"api_key": 7}}]`:                      true,
		`[{"name": "DB_PASSWORD", "value": "x"}]`:       true,
		`"{\"token\": \"x\"}"`:                          true,
		`{"url": "postgres://app:x@db.example.test/a"}`: true,
		`{"url": "https://app@example.test:8443/a@b"}`:  false,
		`{"password": "{{ vault_db }}"}`:                false,
		`{"password": false, "token": "", "user": "x"}`: false,
		`[{"name": "PORT", "value": 80}]`:               false,
	} {
		v, err := value.ParseJSON([]byte(text))
		if got := (Var{Name: "app", Value: v, Trusted: true}).Masked(); err != nil || got != want {
			t.Errorf("%s: masked is %v, %v", text, got, err)
		}
	}
}

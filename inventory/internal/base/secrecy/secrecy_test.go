package secrecy

import (
	"strings"
	"testing"
)

func TestOf(t *testing.T) {
	for want, names := range map[Degree]string{
		Sensitive: "ansible_password ansible_ssh_pass ansible_private_key",
		Suspected: `api_key apiKey API-KEY auth_key authKey db_password dbPass db_pass githubToken client_secret user_data
			ansible_aws_ssm_session_token`,
		Plain: "key Key key_name bypass compass tokens_used secretary Name ansible_private_key_file",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := Of(name); got != want {
				t.Errorf("Of(%q) = %d, want %d", name, got, want)
			}
		}
	}
}

func TestLikeSecretTag(t *testing.T) {
	for want, keys := range map[bool]string{
		true:  "api_key api_key_prod DATABASE_PASSWORD_PROD token_2 db_pwd apiKeyProd apiKey2 db_pass_dev user_data_base64",
		false: "prod env_prod secret_name",
	} {
		for key := range strings.FieldsSeq(keys) {
			if LikeSecretTag(key) != want {
				t.Errorf("LikeSecretTag(%q) is not %v", key, want)
			}
		}
	}
}

package ec2

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Opening a client makes no request, so no endpoint here is reached.
func TestEndpoints(t *testing.T) {
	config := filepath.Join(t.TempDir(), "config")
	profiles := "[profile own]\nservices = own\n[services own]\nec2 =\n  endpoint_url = http://profile.test\n"
	if err := os.WriteFile(config, []byte(profiles), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	t.Setenv("AWS_CONFIG_FILE", config)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	type values = map[string]any
	for _, c := range []struct {
		region, variable string
		arguments        values
		want             string
	}{
		{"us-east-1", "", nil, "https://ec2.us-east-1.amazonaws.com"},
		{"us-gov-west-1", "", nil, "https://ec2.us-gov-west-1.amazonaws.com"},
		{"cn-north-1", "", nil, "https://ec2.cn-north-1.amazonaws.com.cn"},
		{"eusc-de-east-1", "", nil, "https://ec2.eusc-de-east-1.amazonaws.eu"},
		{"us-iso-east-1", "", nil, "https://ec2.us-iso-east-1.c2s.ic.gov"},
		{"us-isob-east-1", "", nil, "https://ec2.us-isob-east-1.sc2s.sgov.gov"},
		{"us-isof-south-1", "", nil, "https://ec2.us-isof-south-1.csp.hci.ic.gov"},
		{"eu-isoe-west-1", "", nil, "https://ec2.eu-isoe-west-1.cloud.adc-e.uk"},
		{"us-east-2", "AWS_USE_FIPS_ENDPOINT=true", nil, "https://ec2-fips.us-east-2.amazonaws.com"},
		{"us-gov-east-1", "", values{"use_fips_endpoint": "true"}, "https://ec2.us-gov-east-1.amazonaws.com"},
		{"eu-west-1", "", values{"use_dualstack_endpoint": "true"}, "https://ec2.eu-west-1.api.aws"},
		{"eu-west-1", "", values{"region": "us-east-1"}, "https://ec2.eu-west-1.amazonaws.com"},
		{"", "", values{"region": "eu-west-2"}, "https://ec2.eu-west-2.amazonaws.com"},
		{"eu-west-1", "", values{"profile": "own"}, "http://profile.test"},
		{"eu-west-1", "AWS_ENDPOINT_URL=http://all.test", values{"profile": "own"}, "http://all.test"},
		{"eu-west-1", "AWS_ENDPOINT_URL_EC2=http://ec2.test", nil, "http://ec2.test"},
		{"eu-west-1", "AWS_ENDPOINT_URL_EC2=http://ec2.test", values{"endpoints": values{"ec2": "given.test"}}, "https://given.test"},
		{"eu-west-1", "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true", values{"profile": "own"}, "https://ec2.eu-west-1.amazonaws.com"},
	} {
		t.Run(c.want, func(t *testing.T) {
			if name, text, isSet := strings.Cut(c.variable, "="); isSet {
				t.Setenv(name, text)
			}
			got, err := new(Cloud).open(c.arguments, c.region)
			if err != nil || got.endpoint != c.want {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

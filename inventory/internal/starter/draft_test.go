package starter

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfinventory/tf-inventory/inventory/internal/config"
	"github.com/tfinventory/tf-inventory/inventory/internal/config/settings"
	"github.com/tfinventory/tf-inventory/inventory/internal/source"
)

// sampleFor returns a text that a row accepts.
func sampleFor(t *testing.T, row *settings.Row, dir string) string {
	for _, text := range slices.Concat(row.Choices, []string{filepath.Join(dir, "a: b"), "true", "1d", "private", "word", "a=b", "a=ssm", "{field}"}) {
		if (settings.Values{}).Add(row, text) == nil {
			return text
		}
	}
	t.Fatalf("--%s accepts none of the samples", row.Flag)
	return ""
}

func TestADraftKeepsEverySettingThatWasGiven(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "c.yml")
	for _, row := range settings.Table() {
		if row.Is(settings.NoKey) {
			continue
		}
		given := settings.Values{}.With(row, sampleFor(t, row, dir))
		d := draft{Settings: given, Sources: []draftSource{{Spec: source.Spec{Location: dir, Settings: given}}}}
		text := d.Text(path)
		c, err := config.Parse(path, text)
		if err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		if got := c.Sources[0].Settings.Over(c.Settings).Texts(row); !slices.Equal(got, given.Texts(row)) {
			t.Errorf("--%s %s is read back as %q from:\n%s", row.Flag, given.Texts(row), got, text)
		}
	}
}

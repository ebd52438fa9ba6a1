package find_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// Bytes allocated stand for work: comparing two names splits them, and advice is text.
func TestManyOutputsTakeLinearWork(t *testing.T) {
	for name, members := range map[string]string{
		"pairs":          `"h#_public_ip": "203.0.@", "h#_private_ip": "10.0.@"`,
		"lists in pairs": `"g#_public_ips": ["203.0.@"], "g#_private_ips": ["10.0.@"]`,
		"extra lists":    `"m#_ips": {"h#": "10.0.@"}, "g#_ips": ["10.1.@"]`,
		"unclear shapes": `"g#_ips": {"h#": ["10.0.@"], "k#": ["10.1.@", "10.2.@"]}`,
	} {
		work := func(n int) float64 {
			var all []string
			for i := range n {
				fill := strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprintf("%d.%d", i/250, i%250+1))
				all = append(all, fill.Replace(members))
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			outputs(strings.Join(all, ", ")).load(t, t.TempDir())
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		if ratio := work(1000) / work(200); ratio > 7 {
			t.Errorf("%s: five times the outputs take %.0f times the work", name, ratio)
		}
	}
}

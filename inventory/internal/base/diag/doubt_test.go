package diag

import (
	"strings"
	"testing"
)

func TestIgnored(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"aws_autoscaling_group.*", "aws_autoscaling_group.web", true},
		{"acme_vm.db", `acme_vm.db["a/b"]`, true},
		{"acme_vm.db", "acme_vm.db2", false},
		{"acme_vm.db[0]", "acme_vm.db[0]", true},
		{"acme_vm.db[0]", "acme_vm.db[1]", false},
		{"acme_vm.db[*]", "acme_vm.db[1]", true},
		{"module.eks", `module.eks["a"].aws_eks_node_group.this`, true},
		{"module.eks", "module.eks2.aws_eks_node_group.this", false},
		{"web?", "web1", true},
		{"web", "web.example.com", false},
		{"output.*", "outputs", false},
	} {
		if got := Ignoring([]string{"(", c.pattern})(c.name); got != c.want {
			t.Errorf("%s covers %s: got %v", c.pattern, c.name, got)
		}
	}
}

func TestADoubtSaysHowToSettleIt(t *testing.T) {
	doubts := []Doubt{New("odd").Try("Mend it.").About(`vm.a["it's"]`, "web1")}
	if left := Unsettled(doubts, nil); len(left) != 1 || !strings.HasSuffix(left[0].Fix, `ignore: ['vm.a["it''s"]']`) {
		t.Errorf("got %v", left)
	}
	if left := Unsettled(doubts, []string{"web1"}); len(left) != 0 {
		t.Errorf("naming the host leaves %v", left)
	}
}

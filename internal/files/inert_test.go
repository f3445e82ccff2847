package files

import "testing"

func TestInert(t *testing.T) {
	for name, want := range map[string]string{"cat": "cat", "-1": "-1", "+": "+", "=1+1": "'=1+1", "@home": "'@home"} {
		if got := Inert(name); got != want {
			t.Errorf("Inert(%q) = %q, want %q", name, got, want)
		}
	}
}

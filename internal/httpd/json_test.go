package httpd

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzAppendJSONString(f *testing.F) {
	for _, seed := range []string{"", "plain", "\"\\\n\x00", "</script>&", "Пункт\u2028😀", "\xff\xd0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		quoted := AppendJSONString(nil, []byte(text))
		var got string
		if err := json.Unmarshal(quoted, &got); err != nil || got != string([]rune(text)) || bytes.ContainsAny(quoted, "<>&\u2028\u2029") {
			t.Errorf("%q gave %s, %v", text, quoted, err)
		}
	})
}

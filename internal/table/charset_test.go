package table

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/htmlindex"
)

func encode(t interface{ Fatal(...any) }, label, text string) string {
	enc, err := htmlindex.Get(label)
	if err != nil {
		t.Fatal(err)
	}
	if text, err = enc.NewEncoder().String(text); err != nil {
		t.Fatal(err)
	}
	return text
}

func TestDetectsCharset(t *testing.T) {
	anything := []string{"plain", "Москва", "東京都", "Šiauliai 📦", "\uFFFD"}
	for label, cells := range map[string][]string{
		"utf-8":    anything,
		"utf-16le": anything,
		"utf-16be": anything,
		"windows-1251": {
			"Москва", "да", "Уфа", "А", "г. Omsk", "5 кг", "Київ", "Mосква", "№ 5", "5 €", "ПВЗ «Ёж»", "DPD и СДЭК", "д.5",
		},
		"windows-1252": {
			"Köln", "é", "Straße", "São João", "Jõhvi", "Töölö", "à Paris", "Ås", "5 €", "£5", "30×20", "cm³", "59°",
			"“quoted” – text", "Þórshöfn", "informações", "«\u00A0Été\u00A0»",
		},
	} {
		for _, cell := range cells {
			t.Run(label+"/"+cell, func(t *testing.T) {
				content := "id,name\n1," + cell + "\n"
				wantRows(t, read(encode(t, label, content), Options{}), "1:id|name 2:1|"+cell)
				if strings.HasPrefix(label, "utf") {
					marked := encode(t, label, byteOrderMark+content)
					wantRows(t, read(marked, Options{Encoding: "koi8-r"}), "1:id|name 2:1|"+cell)
				}
			})
		}
	}
}

func TestCharsetShowsLate(t *testing.T) {
	ascii := "id,name\n" + strings.Repeat("1,"+strings.Repeat("x", 1000)+"\n", 3000)
	for label, want := range map[string]string{"utf-8": "Köln, Омск", "windows-1251": "Омск", "windows-1252": "Köln"} {
		got := read(encode(t, label, ascii+`2,"`+want+`"`), Options{})
		if last := got.rows[len(got.rows)-1][1]; got.err != nil || last != want {
			t.Errorf("%s: got %q, %v; want %q", label, last, got.err, want)
		}
	}
}

func TestCharsetByLabel(t *testing.T) {
	for label, cell := range map[string]string{"windows-1250": "Łódź", "KOI8-R": "Омск", "shift_jis": "東京", "utf8": "Köln"} {
		wantRows(t, read(encode(t, label, "a,b\n1,"+cell), Options{Encoding: label}), "1:a|b 2:1|"+cell)
	}
}

func TestCharsetFaults(t *testing.T) {
	for name, tt := range map[string]struct {
		content, label string
		line           int
		words          string
	}{
		"stray byte":       {content: "a,b\n1,Омск\n2,caf\xE9\n3,Тверь\n", line: 3, words: "not UTF-8"},
		"stray byte first": {content: "a,b\n1,caf\xE9\n" + strings.Repeat("2,x\n", 1<<18) + "3,Köln\n", line: 2, words: "not UTF-8"},
		"after a mark":     {content: "\uFEFFa,b\n1,caf\xE9\n", line: 2, words: "not UTF-8"},
		"against a label":  {content: "a,b\n1,caf\xE9\n", label: "utf-8", line: 2, words: "not UTF-8"},
		"unassigned byte":  {content: "a,b\n1,caf\x81\n", line: 2, words: "not Windows-1252"},
		"unknown label":    {content: "a,b\n", label: "ansi", words: `"ansi" is unknown`},
	} {
		t.Run(name, func(t *testing.T) {
			wantError(t, read(tt.content, Options{Encoding: tt.label}).err, tt.line, tt.words)
		})
	}
}

package record_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
	"github.com/evenkeel-go/evenkeel/record"
)

var worlds = flag.Int("worlds", 20, "how many random schemas to try")

// A flatc is the real compiler, in a folder that holds the schema a.fbs.
type flatc struct {
	*testing.T
	dir string
}

func newFlatc(t *testing.T, schema fs.FS) flatc {
	t.Helper()
	testenv.Need(t, "flatc", errOf(exec.LookPath("flatc")), "apt-get install flatbuffers-compiler")
	c := flatc{t, t.TempDir()}
	if err := os.CopyFS(c.dir, schema); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c flatc) run(args ...string) {
	c.Helper()
	command := exec.Command("flatc", args...)
	command.Dir = c.dir
	if out, err := command.CombinedOutput(); err != nil {
		c.Fatalf("flatc %q: %v\n%s", args, err, out)
	}
}

func (c flatc) convert(inputs [][]byte, from, to string, args ...string) (outputs [][]byte) {
	c.Helper()
	for i, input := range inputs {
		args = append(args, fmt.Sprint(i, from))
		if err := os.WriteFile(filepath.Join(c.dir, fmt.Sprint(i, from)), input, 0o600); err != nil {
			c.Fatal(err)
		}
	}
	c.run(args...)
	for i := range inputs {
		outputs = append(outputs, must(os.ReadFile(filepath.Join(c.dir, fmt.Sprint(i, to)))))
	}
	return outputs
}

func (c flatc) write(texts [][]byte, flags ...string) [][]byte {
	c.Helper()
	return c.convert(texts, ".json", ".bin", append(flags, "--binary", "--strict-json", "a.fbs")...)
}

// read compiles the schema first, since flatc 2.0 refuses the source of one with a
// vector of unions when it is to print JSON.
func (c flatc) read(bufs [][]byte, flags ...string) [][]byte {
	c.Helper()
	c.run("--binary", "--schema", "--bfbs-builtins", "a.fbs")
	return c.convert(bufs, ".bin", ".json", append(flags, "--json", "--strict-json", "--raw-binary", "a.bfbs", "--")...)
}

// tagsFirst is JSON whose keys run backwards, which puts a union's type before its
// value, as flatc needs.
func tagsFirst(v any) []byte {
	var parts [][]byte
	switch v := v.(type) {
	case map[string]any:
		for _, key := range slices.Backward(slices.Sorted(maps.Keys(v))) {
			parts = append(parts, fmt.Appendf(nil, "%q:%s", key, tagsFirst(v[key])))
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	case []any:
		for _, element := range v {
			parts = append(parts, tagsFirst(element))
		}
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	}
	return must(json.Marshal(v))
}

// A sample is values of a world, as JSON for each version of its schema.
type sample struct {
	*world
	oldTable, newTable *record.Table
	oldTexts, newTexts [][]byte
}

func eachSample(t *testing.T, roundFloats bool, test func(*testing.T, sample)) {
	t.Helper()
	for seed := range *worlds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := sample{world: newWorld(seed)}
			t.Cleanup(func() {
				if t.Failed() {
					t.Log(s.newer[0].String(), s.newer[1].String())
				}
			})
			older, newer := must(record.ParseSchema(schemaFiles(&s.older), "a.fbs")), must(record.ParseSchema(schemaFiles(&s.newer), "a.fbs"))
			if err := record.Compatible(older, newer); err != nil {
				t.Errorf("adding fields: %v", err)
			}
			s.oldTable, s.newTable, s.roundFloats = older.Root(), newer.Root(), roundFloats
			for range 4 {
				v := s.root.value(0)
				s.oldTexts, s.newTexts = append(s.oldTexts, tagsFirst(withoutAdded(v))), append(s.newTexts, tagsFirst(v))
			}
			test(t, s)
		})
	}
}

func encodeAll(t *record.Table, texts [][]byte, options ...record.Option) (bufs [][]byte) {
	for _, text := range texts {
		bufs = append(bufs, must(t.AppendFromJSON(nil, text, options...)))
	}
	return bufs
}

func decodeAll(t *record.Table, bufs [][]byte) (texts [][]byte) {
	for _, buf := range bufs {
		texts = append(texts, must(t.Open(buf)).AppendJSON(nil))
	}
	return texts
}

func allSame(t *testing.T, what string, got, want [][]byte) {
	t.Helper()
	for i := range want {
		sameJSON(t, what, got[i], want[i])
	}
}

func TestReadsWhatFlatcWrites(t *testing.T) {
	eachSample(t, false, func(t *testing.T, s sample) {
		newer := newFlatc(t, schemaFiles(&s.newer))
		bufs := newer.write(s.newTexts)
		texts := decodeAll(s.newTable, bufs)
		allSame(t, "the same schema", texts, s.newTexts)
		allSame(t, "an old reader", decodeAll(s.oldTable, bufs), s.oldTexts)
		allSame(t, "a new reader", decodeAll(s.newTable, newFlatc(t, schemaFiles(&s.older)).write(s.oldTexts)), s.oldTexts)

		// This time flatc reads our JSON.
		for i, buf := range newer.write(texts, "--size-prefixed") {
			equal(t, jsonOf(must(s.newTable.Open(buf[4:]))), string(texts[i]))
		}
		checkTruncations(t, s.newTable, bufs[0])
		checkTruncations(t, s.oldTable, bufs[0])
	})
}

func TestFlatcReadsWhatWeWrite(t *testing.T) {
	eachSample(t, true, func(t *testing.T, s sample) {
		newer, bufs := newFlatc(t, schemaFiles(&s.newer)), encodeAll(s.newTable, s.newTexts)
		printed := newer.read(bufs)
		allSame(t, "the same schema", printed, s.newTexts)
		equal(t, encodeAll(s.newTable, printed), bufs)
		allSame(t, "an old reader", newFlatc(t, schemaFiles(&s.older)).read(bufs), s.oldTexts)
		allSame(t, "a new reader", newer.read(encodeAll(s.oldTable, s.oldTexts, record.SizePrefixed), "--size-prefixed"), s.oldTexts)
	})
}

func TestEveryWayOfWritingGivesTheSameBytes(t *testing.T) {
	eachSample(t, false, func(t *testing.T, s sample) {
		b, old := s.newTable.NewBuilder(), s.oldTable.NewBuilder()
		for i, want := range encodeAll(s.newTable, s.newTexts) {
			r := must(s.newTable.Open(want))
			sameJSON(t, "JSON and back", r.AppendJSON(nil), s.newTexts[i])
			tagsLast := must(json.Marshal(decodeJSON(s.newTexts[i])))
			equal(t, must(s.newTable.AppendFromJSON(nil, tagsLast)), want)

			b.Reset()
			transcriber{s.Rand, r, b}.fields("", s.newTable)
			equal(t, must(b.Finish(nil)), want)
			b.Edit(r)
			equal(t, must(b.Finish(nil)), want)

			old.Edit(must(s.oldTable.Open(want)))
			if lost := !bytes.Equal(s.oldTexts[i], s.newTexts[i]); lost != isUnknown(errOf(old.Finish(nil))) {
				t.Errorf("fields would be lost: %t; Finish says %v", lost, errOf(old.Finish(nil)))
			}
			dropped := must(s.oldTable.AppendFromJSON(nil, s.oldTexts[i]))
			equal(t, must(old.Finish(nil, record.DropUnknown)), dropped)
			equal(t, must(s.oldTable.AppendFromJSON(nil, s.newTexts[i], record.DropUnknown)), dropped)

			checkTruncations(t, s.newTable, want)
			checkAlignment(t, s.newTable, want, 0)
			prefixed := must(b.Finish(nil, record.SizePrefixed))
			checkAlignment(t, s.newTable, prefixed, 4)
			if size := int(binary.LittleEndian.Uint32(prefixed)); size != len(prefixed)-4 || len(prefixed)%8 != 0 {
				t.Errorf("%d bytes have the prefix %d", len(prefixed), size)
			}
		}
	})
}

func checkAlignment(t *testing.T, table *record.Table, buf []byte, prefix int) {
	t.Helper()
	if err := record.Misaligned(must(table.Open(buf[prefix:])), prefix); err != nil {
		t.Error(err)
	}
}

func TestFlatcPrintsKeysAndDeprecatedFieldsAsWeDo(t *testing.T) {
	const schema = `table Level { n: short = 5 (key); } table T { levels: [Level]; gone: int (deprecated); } root_type T;`
	const text = `{"levels":[{"n":-3},{"n":5}],"gone":1}`
	buf := encode(tableT(schema), text)
	equal(t, jsonOf(must(tableT(schema).Open(buf))), text)
	sameJSON(t, "flatc", newFlatc(t, files("a.fbs", schema)).read([][]byte{buf})[0], []byte(text))
}

package main

import (
	"bytes"
	"encoding/json"

	"github.com/hamba/avro/v2"

	"github.com/evenkeel-go/evenkeel/record"
)

// These peers decode into Go structs, which is their fastest way, though a service
// that learns its schema at run time would have to use maps.

func hambaAvro(t *record.Table) codec {
	primitives := map[record.Kind]avro.Type{
		record.KindBool: avro.Boolean, record.KindInt32: avro.Int, record.KindInt64: avro.Long,
		record.KindFloat32: avro.Float, record.KindFloat64: avro.Double, record.KindString: avro.String,
	}
	var fields []*avro.Field
	for _, f := range t.Fields() {
		fields = append(fields, must(avro.NewField(f.Name, avro.NewPrimitiveSchema(primitives[f.Type.Kind], nil))))
	}
	schema := must(avro.NewRecordSchema("Listing", "", fields))
	reader, writer := avro.NewReader(nil, 0), avro.NewWriter(nil, 1024)
	return structCodec("hamba/avro",
		func(l *listing) []byte {
			writer.Reset(nil)
			writer.WriteVal(schema, l)
			return must(writer.Buffer(), writer.Error)
		},
		func(buf []byte, into any) error {
			reader.Reset(buf).ReadVal(schema, into)
			return reader.Error
		})
}

func encodingJSON() codec {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	return structCodec("`encoding/json`",
		func(l *listing) []byte {
			buf.Reset()
			check(encoder.Encode(l))
			return buf.Bytes()
		},
		json.Unmarshal)
}

func structCodec(name string, build func(*listing) []byte, decode func([]byte, any) error) codec {
	part, whole := new(offer), new(listing)
	return codec{
		name: name, build: build,
		readTwo: func(buf []byte) int64 {
			check(decode(buf, part))
			return part.sum()
		},
		readAll: func(buf []byte) int64 {
			check(decode(buf, whole))
			return whole.sum()
		},
	}
}

package main

import (
	"reflect"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/evenkeel-go/evenkeel/record"
)

func dynamicProtobuf(t *record.Table) codec {
	descriptor := describeMessage(t)
	message, fields := dynamicpb.NewMessage(descriptor), descriptor.Fields()
	price, city := fields.ByName("price"), fields.ByName("city")
	var buf []byte
	return codec{
		name: "protobuf with `dynamicpb`",
		build: func(l *listing) []byte {
			for i, source := 0, reflect.ValueOf(l).Elem(); i < fields.Len(); i++ {
				message.Set(fields.Get(i), protoValue(source.Field(i)))
			}
			buf = must(proto.MarshalOptions{}.MarshalAppend(buf[:0], message))
			return buf
		},
		readTwo: func(buf []byte) int64 {
			check(proto.Unmarshal(buf, message))
			return message.Get(price).Int() + int64(len(message.Get(city).String()))
		},
		readAll: func(buf []byte) int64 {
			check(proto.Unmarshal(buf, message))
			return sumMessage(message, fields)
		},
	}
}

func describeMessage(t *record.Table) protoreflect.MessageDescriptor {
	kinds := map[record.Kind]protoreflect.Kind{
		record.KindBool: protoreflect.BoolKind, record.KindInt32: protoreflect.Int32Kind, record.KindInt64: protoreflect.Int64Kind,
		record.KindFloat32: protoreflect.FloatKind, record.KindFloat64: protoreflect.DoubleKind, record.KindString: protoreflect.StringKind,
	}
	message := &descriptorpb.DescriptorProto{Name: new("Listing")}
	for i, f := range t.Fields() {
		message.Field = append(message.Field, &descriptorpb.FieldDescriptorProto{
			Name: &f.Name, Number: new(int32(i + 1)), Type: new(descriptorpb.FieldDescriptorProto_Type(kinds[f.Type.Kind])),
		})
	}
	file := &descriptorpb.FileDescriptorProto{Name: new("listing.proto"), Syntax: new("proto3"), MessageType: []*descriptorpb.DescriptorProto{message}}
	return must(protodesc.NewFile(file, nil)).Messages().Get(0)
}

func protoValue(v reflect.Value) protoreflect.Value {
	switch v.Kind() {
	case reflect.Bool:
		return protoreflect.ValueOfBool(v.Bool())
	case reflect.Int32:
		return protoreflect.ValueOfInt32(int32(v.Int()))
	case reflect.Int64:
		return protoreflect.ValueOfInt64(v.Int())
	case reflect.Float32:
		return protoreflect.ValueOfFloat32(float32(v.Float()))
	case reflect.Float64:
		return protoreflect.ValueOfFloat64(v.Float())
	}
	return protoreflect.ValueOfString(v.String())
}

func sumMessage(message *dynamicpb.Message, fields protoreflect.FieldDescriptors) (sum int64) {
	var floats float64
	for i := range fields.Len() {
		switch f := fields.Get(i); f.Kind() {
		case protoreflect.BoolKind:
			sum += one(message.Get(f).Bool())
		case protoreflect.StringKind:
			sum += int64(len(message.Get(f).String()))
		case protoreflect.FloatKind, protoreflect.DoubleKind:
			floats += message.Get(f).Float()
		default:
			sum += message.Get(f).Int()
		}
	}
	return sum + int64(floats)
}

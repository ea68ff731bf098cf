// Package record reads and writes FlatBuffers by field name, from a schema that is
// loaded at run time, with no generated code and no garbage.
//
// Use it when schemas belong to your users, or change without a release, and maps
// of JSON cost too much. Any language's FlatBuffers reads what it writes, and the
// reverse. If the schema is your own and fixed, flatc's generated code gives you
// types that the compiler checks; if messages must be small, use a packed format.
//
// [ParseSchema] loads a schema. [Field] and [Vector] resolve a name once, into a
// handle that reads a [Record] and fills a [Builder]. [Table.Open] makes a Record
// of bytes. [Record.Get] reads with no handle, and [Record.AppendJSON] and
// [Table.AppendFromJSON] convert to and from JSON. [Compatible] checks a change of
// schema.
//
// # Borrowed bytes
//
// A Record points into the buffer that it was opened on, and so does every string,
// []byte and Record that is read from it. They keep the buffer alive, and are good
// until it is changed or used again: such a string then changes, and a read may
// panic. Call [strings.Clone] on a string that must outlive that, such as a map's
// key, and never write to a []byte. A Builder copies all that it is given.
//
// # Bad input
//
// Once Open has accepted a buffer, no read can panic or leave it, with any handle.
// Open refuses tables nested over 64 deep, and a buffer whose offsets share so much
// that it stands for over 4 MiB plus 32 times its size.
//
// # Concurrency
//
// Schemas, tables, handles and records never change, and are safe for concurrent
// use. A Builder is for one goroutine at a time.
package record

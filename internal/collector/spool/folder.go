package spool

import "path/filepath"

// A Folder is the collector's part of data_dir:
//
//	spool/                    the requests that were acknowledged
//	damaged/                  bytes of those that could not be read
//	sinks/NAME/cursor         how far a sink has got
//	sinks/NAME/dead-letters/  a spool of the events that it refused
//	sinks/NAME/replay         asks for those to be sent again
type Folder string

func (f Folder) join(names ...string) string {
	return filepath.Join(append([]string{string(f)}, names...)...)
}

// Spool returns the folder of the requests.
func (f Folder) Spool() string { return f.join("spool") }

// Damaged returns the folder that damage is set aside in.
func (f Folder) Damaged() string { return f.join("damaged") }

// Sinks returns the folder that has one for each sink.
func (f Folder) Sinks() string { return f.join("sinks") }

// Cursor returns the file of a sink's cursor.
func (f Folder) Cursor(sink string) string { return f.join("sinks", sink, "cursor") }

// DeadLetters returns the folder of a sink's dead letters.
func (f Folder) DeadLetters(sink string) string { return f.join("sinks", sink, "dead-letters") }

// Replay returns the file that asks for a replay.
func (f Folder) Replay(sink string) string { return f.join("sinks", sink, "replay") }

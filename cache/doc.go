// Package cache holds millions of entries where the garbage collector never
// looks at them.
//
// Use it when a cache is large enough for its pointers to show in your GC time
// or your p99. [Cache] takes keys and values of any types without pointers;
// [Bytes] takes strings and byte slices. Both copy values in and out, so neither
// is for sharing a live object, such as a connection or a parsed template.
//
// # Promises
//
// Every method is safe for concurrent use, and takes effect on each key at one
// moment during its call. A Get after a Set sees that value or a later one, unless
// it has expired or been evicted: never a torn value, or another key's. A Set is
// never dropped or queued. Get and Set allocate nothing. A cache keeps no
// goroutine: it starts one for a load, and a brief one to ask for huge pages.
//
// A Cache never holds more than MaxEntries, and evicts nothing while it holds
// under 90% of that. A Bytes evicts nothing while its keys and values, with 64
// bytes added for each entry, come to under half of MaxBytes, if no entry is over
// 16 KiB. Both promises rest on a hash that is seeded for each cache, and fail
// by chance less than once in a million fillings. Expired entries go before
// live ones, but for up to one entry in 64, which still counts as held.
//
// Expiry follows the monotonic clock. An entry may expire up to a millisecond
// early, and never late.
//
// # Eviction
//
// A cache learns from its own traffic how likely an entry is to be read again,
// given how often it has been read, the gap between its last two reads, and the
// time since. It evicts the entries that promise the fewest hits for their stay.
// That suits recency, frequency, scans and loops alike, with nothing to tune.
//
// # Memory
//
// A Cache takes about 13 bytes an entry beyond its key and value, and 4% more
// for spare room. Memory is reserved at the start, and touched only as entries
// come.
//
// On Linux and macOS it lies outside the Go heap. GOMEMLIMIT and heap profiles do
// not count it, so lower GOMEMLIMIT by [Stats].ReservedBytes. Clear and Close
// give it back: at once on Linux, and on macOS when the system needs it.
// Elsewhere, and under the race detector, it is one allocation on the heap that
// is not scanned, and is freed with the cache.
package cache

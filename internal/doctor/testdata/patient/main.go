// Command patient is a small service with one fault, or its cured twin.
//
//	patient NAME sick|cured
//
// It prints its URL, and serves until its standard input ends. The line at fault
// ends with a comment that holds NAME. DATABASE_URL and BACKEND_URL name what it calls.
package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
)

var patients = map[string]func(cured bool) http.HandlerFunc{
	"small-heap": smallHeap, "forced-cycles": forcedCycles, "pointers": pointers, "assists": assists, "limit": limit,
	"concatenation": concatenation, "compiling": compiling, "hotspot": hotspot, "fan-out": fanOut,
	"mutex": mutex, "read-write-mutex": readWriteMutex,
	"sql-pool": sqlPool, "open-rows": openRows, "pgx-pool": pgxPool, "http-pool": httpPool, "dialling": dialling, "open-bodies": openBodies,
	"slow-call": slowCall, "many-queries": manyQueries, "calls-in-turn": callsInTurn, "abandoned-send": abandonedSend, "watchers": watchers,
	"idle": func(bool) http.HandlerFunc { return http.NotFound },
}

func main() {
	http.Handle("/", patients[os.Args[1]](os.Args[2] == "cured"))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	fmt.Println("http://" + listener.Addr().String())
	go func() {
		io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	log.Fatal(http.Serve(listener, nil))
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// honestWork is what a request is for: so many KiB go through each of five steps.
func honestWork(w io.Writer, kib int) {
	fmt.Fprintln(w, authorise(kib), find(kib), price(kib), rank(kib), sign(kib))
}

var block [1 << 20]byte

func authorise(kib int) byte { return sha256.Sum256(block[:kib<<10])[0] } // fan-out
func find(kib int) byte      { return sha256.Sum256(block[:kib<<10])[1] } // fan-out
func price(kib int) byte     { return sha256.Sum256(block[:kib<<10])[2] } // fan-out
func rank(kib int) byte      { return sha256.Sum256(block[:kib<<10])[3] } // fan-out
func sign(kib int) byte      { return sha256.Sum256(block[:kib<<10])[4] } // fan-out

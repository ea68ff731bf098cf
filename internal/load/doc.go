// Package load runs a load test on anything, and says when the test is wrong.
//
// [Run] plays a [Plan] against a [Target] and returns a [Result].
// [FindCapacity] does so repeatedly. A target is any function, by [Func], or
// an HTTP service, by package httpload.
//
//	Plan ─► Lane ─ Next ─► a target's driver ─ Done ─► Lane ─► Result
//
// A test is split into lanes, one for each thread that drives it. A [Lane] owns
// the schedule and the accounts, and a driver only moves requests, so that no
// driver can lose one or time it from the wrong moment.
package load

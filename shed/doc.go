// Package shed keeps a service working at full capacity when it is sent far more
// than it can do, with no capacity figure to set.
//
// An overloaded service queues its work until every reply is too late, and stays
// down until the queue has drained. A [Limiter] bounds the work in flight, lets a
// few more requests wait, and refuses the rest at once. Put [Limiter.Handler] in
// front of a net/http handler, or call [Limiter.Acquire] before any other work
// that has a bottleneck, such as a query or a call to another service.
//
// Use one limiter for each bottleneck, and keep it: it learns. It is not a rate
// limit, and refuses nothing that the back end has room for. Nor is it for work
// that lasts minutes, from which it would learn too slowly.
//
// # The limit
//
// The limit grows while latency stays near the back end's baseline, its mean with
// no queue. When latency rises, the limiter halves the limit for a moment. If
// latency falls too there was a queue, and the limit settles at about twice what
// keeps the back end busy. If not, the work is only slower, and the limit grows
// to suit. So slow or mixed work is not taken for overload, and a capacity that
// changes is followed both ways.
//
// # The queue
//
// A free slot goes to the highest [Priority], and within it to the client that has
// used the least time of late. A burst is served in order. Once the queue is too
// long for all in it, the newest go first, since their callers are the likeliest
// to be there still, and the heaviest client's are refused first.
//
// # Cost
//
// With no queue, Acquire and [Ticket.Done] each read the clock and take a lock,
// and allocate nothing. A limiter has no goroutine, and a timer only while
// requests wait. Its memory follows the most requests that it has held at once.
package shed

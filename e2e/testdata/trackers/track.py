"""Sends events to the collector at argv[1] with the official Python trackers."""

import sys

import rudderstack.analytics
import segment.analytics
from snowplow_tracker import Emitter, PageView, Tracker

url = sys.argv[1]
failures = []

for method in ("post", "get"):
    emitter = Emitter(url, method=method, batch_size=2, on_failure=lambda *args: failures.append(args))
    tracker = Tracker("tests", emitter, app_id="shop")
    for n in range(2):
        tracker.track(PageView(page_url="https://shop.example/", page_title=f"snowplow python {method} {n} ü"))
    tracker.flush()

for name, library in (("segment", segment.analytics), ("rudder", rudderstack.analytics)):
    for gzip in (False, True):
        client = library.Client("shop", host=url, gzip=gzip, on_error=lambda *args: failures.append(args))
        client.track("u1", f"{name} python gzip={gzip} ü", {"price": 9.5})
        client.shutdown()

    refusals = []
    client = library.Client("unlisted", host=url, on_error=lambda error, _: refusals.append(error.status))
    client.track("u1", "refused")
    client.shutdown()
    assert refusals == [401], refusals

assert not failures, failures

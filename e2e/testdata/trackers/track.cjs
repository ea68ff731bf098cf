// Sends events to the collector at argv[2] with the official Node trackers.
const snowplow = require("@snowplow/node-tracker");
const { Analytics } = require("@segment/analytics-node");
const Rudder = require("@rudderstack/rudder-sdk-node");

const url = new URL(process.argv[2]);

async function main() {
  for (const eventMethod of ["post", "get"]) {
    const tracker = snowplow.newTracker(
      { namespace: "tests", appId: "shop" },
      { endpoint: url.hostname, port: Number(url.port), protocol: "http", eventMethod, bufferSize: 10 },
    );
    tracker.track(snowplow.buildPageView({ pageUrl: "https://shop.example/", pageTitle: `snowplow node ${eventMethod} ü` }));
    await tracker.flush();
  }

  const segment = new Analytics({ writeKey: "shop", host: url.origin });
  segment.track({ userId: "u1", event: "segment node ü" });
  await segment.closeAndFlush();

  const rudder = new Rudder("shop", { dataPlaneUrl: url.origin });
  await new Promise((resolve, reject) => {
    rudder.track({ userId: "u1", event: "rudder node ü" }, (error) => (error ? reject(error) : resolve()));
  });
}

main();

// Serves data.cjs until standard input ends, and prints its URL.
const http = require("node:http");
const { text } = require("node:stream/consumers");
const { valueOf, fails } = require("./data.cjs");

const server = http.createServer(async (request, response) => {
  const url = new URL(request.url, "http://backend");
  const [, kind, key] = url.pathname.split("/");
  const body = await text(request);
  if (kind === "many") {
    response.end(JSON.stringify(Object.fromEntries(url.searchParams.get("keys").split(",").map((k) => [k, valueOf(k)]))));
  } else if (kind === "one") {
    response.writeHead(fails(key) ? 418 : 200).end(JSON.stringify(valueOf(key)));
  } else {
    response.end(body);
  }
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();

// Apollo Server with DataLoader, as its manual advises for production.
const fs = require("node:fs");
const http = require("node:http");
const { json } = require("node:stream/consumers");
const { ApolloServer } = require("@apollo/server");
const { ApolloServerPluginCacheControlDisabled } = require("@apollo/server/plugin/disabled");
const { startStandaloneServer } = require("@apollo/server/standalone");
const DataLoader = require("dataloader");

const backend = process.argv[2];
// node:http costs less than fetch.
const agent = new http.Agent({ keepAlive: true });
const get = (path) => new Promise((resolve, reject) => http.get(backend + path, { agent }, (reply) => resolve(json(reply))).on("error", reject));

const loader = (path) =>
  new DataLoader(async (ids) => {
    const rows = new Map((await get(`${path}?ids=${ids.join(",")}`)).map((row) => [row.id, row]));
    return ids.map((id) => rows.get(id));
  });

const server = new ApolloServer({
  typeDefs: fs.readFileSync(`${__dirname}/schema.graphql`, "utf8"),
  plugins: [ApolloServerPluginCacheControlDisabled()],
  nodeEnv: "production",
  resolvers: {
    Query: { listings: (_, { limit }) => get(`/listings?limit=${limit}`) },
    Listing: {
      seller: (listing, _, { sellers }) => sellers.load(listing.sellerId),
      delivery: (listing, _, { deliveries }) => deliveries.load(listing.id),
    },
    Seller: { rating: (seller, _, { ratings }) => ratings.load(seller.id) },
  },
});

startStandaloneServer(server, {
  listen: { host: "127.0.0.1", port: 0 },
  context: async () => ({ sellers: loader("/sellers"), deliveries: loader("/deliveries"), ratings: loader("/ratings") }),
}).then(({ url }) => console.log(JSON.stringify({ gateway: url.replace(/\/$/, "") })));

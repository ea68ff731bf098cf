// The same schema and data, executed by graphql-js.
const fs = require("node:fs");
const { buildSchema, graphqlSync } = require("graphql");
const { valueOf, fails } = require("./data.cjs");

const typeDefs = fs.readFileSync(`${__dirname}/schema.graphql`, "utf8").replace(/ @http\(.*\)$/gm, "");
const schema = buildSchema(typeDefs);

function one(key) {
  if (fails(key)) throw new Error("failed");
  return valueOf(key);
}

const resolvers = {
  "Query.thing": (_, args) => one(`thing-${args.id}`),
  "Query.things": (_, args) => (args.first === null ? null : one(`things-${args.first}`)),
  "Query.must": () => one("car-1"),
  "Query.found": () => one("found-1"),
  "Query.echo": (_, args) => args,
  "Mutation.touch": (_, args) => one(`car-${args.id}`),
  "Mutation.force": (_, args) => one(`car-${args.id}`),
  "Car.owner": (parent) => valueOf(`user-${parent.ref}`),
  "Flat.owner": (parent) => one(`user-${parent.ref}`),
  "User.things": (parent) => one(`things-${parent.ref}`),
  "User.best": (parent) => one(`thing-${parent.ref}`),
};

function fieldResolver(parent, args, _, info) {
  const resolve = resolvers[`${info.parentType.name}.${info.fieldName}`];
  return resolve ? resolve(parent, args) : parent[info.fieldName];
}

const execute = (source, variableValues) => JSON.parse(JSON.stringify(graphqlSync({ schema, source, variableValues, fieldResolver })));

module.exports = { schema, execute };

// Tries the URL with the graphql-http audit, with GraphiQL's introspection, and with Apollo Client.
const assert = require("node:assert");
const { createHash } = require("node:crypto");
const { ApolloClient, HttpLink, InMemoryCache, gql } = require("@apollo/client");
const { PersistedQueryLink } = require("@apollo/client/link/persisted-queries");
const { buildClientSchema, getIntrospectionQuery, lexicographicSortSchema, printSchema, validateSchema } = require("graphql");
const { auditServer } = require("graphql-http");
const reference = require("./reference.cjs");

const url = process.argv[2];

async function audit() {
  const results = await auditServer({ url });
  assert.deepEqual(results.filter((r) => r.status !== "ok").map((r) => `${r.name}: ${r.reason}`), []);
  console.log(`${results.length} audits`);
}

async function introspect() {
  const query = getIntrospectionQuery({ specifiedByUrl: true, directiveIsRepeatable: true, schemaDescription: true, inputValueDeprecation: true, oneOf: true });
  const response = await (await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ query }) })).json();
  assert.equal(response.errors, undefined);
  const schema = buildClientSchema(response.data);
  assert.deepEqual(validateSchema(schema), []);
  assert.equal(printSchema(lexicographicSortSchema(schema)), printSchema(lexicographicSortSchema(reference.schema)));
}

async function persist() {
  const sent = [];
  const watched = (target, options) => {
    sent.push(`${options.method}${options.body?.includes('"query"') ? " with the text" : ""}`);
    return fetch(target, options);
  };
  const link = new PersistedQueryLink({ sha256: (text) => createHash("sha256").update(text).digest("hex"), useGETForHashedQueries: true });
  const client = new ApolloClient({ cache: new InMemoryCache(), link: link.concat(new HttpLink({ uri: url, fetch: watched })) });
  for (const ratio of [1, 2]) {
    const { data } = await client.query({ query: gql`query Echo($ratio: Float) { echo(ratio: $ratio) }`, variables: { ratio } });
    assert.deepEqual(data.echo, { fuel: "PETROL", ratio });
  }
  assert.deepEqual(sent, ["GET", "POST with the text", "GET"]);
}

audit().then(introspect).then(persist);

// Sends generated queries to the URL, and compares each response with graphql-js's.
const assert = require("node:assert");
const { getNamedType, isLeafType, isAbstractType } = require("graphql");
const { seeded } = require("./data.cjs");
const { schema, execute } = require("./reference.cjs");

const [url, count] = process.argv.slice(2);

const inputs = {
  id: ["ID", ["2", '"3"', "4", "5", "6", "7", "8"], [9, "10", 11, 12, 13, null, 1.5]],
  first: ["Int", ["2", "4", "5", "null", "3000000000"], [6, 7, 8, 9, null, "1", 2 ** 31]],
  ratio: ["Float", ["1", "0.5", "null"], [2, 1e21, "x"]],
  fuel: ["Fuel", ["STEAM", "null"], ["STEAM", "steam", null]],
  ids: ["[[ID!]]", ["1", "[[1], null]", '[["a", 2]]'], [1, [[1, "2"]], [[null]], [1, 2]]],
  pick: ["Pick", ["{id: 1}"], [{ name: "n" }, {}, { id: 1, name: "n" }, { id: null }]],
  filter: ["Filter", ["{limit: 1}", "{limit: 2, text: null, fuels: STEAM, not: {limit: 3}}"], [{ limit: 1, fuels: "PETROL" }, { limit: 1, not: { limit: 2 } }, {}, { limit: 1, x: 1 }]],
};

function generate(random) {
  const declared = [];
  const variables = {};
  const fragments = [];
  const variable = (type, value) => {
    const name = `v${declared.length}`;
    declared.push(`$${name}: ${type}`);
    variables[name] = value;
    return `$${name}`;
  };
  const condition = () => (random.below(5) ? "" : ` @${random.pick(["skip", "include"])}(if: ${random.below(2) ? random.pick(["true", "false"]) : variable("Boolean!", !random.below(2))})`);
  const argument = (arg) => {
    const [type, literals, values] = inputs[arg.name];
    return `${arg.name}: ${random.below(3) ? random.pick(literals) : variable(type + (String(arg.type).endsWith("!") ? "!" : ""), random.pick([...values, undefined]))}`;
  };
  const field = (type, f, depth) => {
    const args = f.args.filter((a) => random.below(2) || (a.name === "id" && type.name === "Mutation")).map(argument);
    // Fields of one name must merge, so most have the name of their type in their alias.
    const alias = args.length ? `a${random.below(1e6)}: ` : random.below(4) ? `${type.name}_${f.name}: ` : "";
    const named = getNamedType(f.type);
    return `${alias}${f.name}${args.length ? `(${args.join(", ")})` : ""}${condition()}${isLeafType(named) ? "" : selection(named, depth + 1)}`;
  };
  const selection = (type, depth) => {
    const fields = Object.values(type.getFields?.() ?? {}).filter((f) => depth < 4 || isLeafType(getNamedType(f.type)));
    const conditions = [type, ...(isAbstractType(type) ? schema.getPossibleTypes(type) : type.getInterfaces())];
    const parts = Array.from({ length: 1 + random.below(3) }, () => {
      const choice = random.below(fields.length ? 10 : 3);
      if (choice > 2) return field(type, random.pick(fields), depth);
      if (choice === 0 || depth > 4) return "__typename";
      const on = random.pick(conditions);
      const body = selection(on, depth + 0.5);
      if (choice === 1) return `... on ${on.name}${condition()}${body}`;
      fragments.push(`fragment F${fragments.length} on ${on.name}${body}`);
      return `...F${fragments.length - 1}${condition()}`;
    });
    return ` { ${parts.join(" ")} }`;
  };
  const mutates = random.below(6) === 0;
  const body = selection(mutates ? schema.getMutationType() : schema.getQueryType(), 0);
  return { query: `${mutates ? "mutation" : "query"}${declared.length ? `(${declared.join(", ")})` : ""}${body} ${fragments.join(" ")}`, variables };
}

// essence keeps the order of fields, and leaves out the wording of errors.
const essence = (response) => JSON.stringify("data" in response ? [response.data, response.errors?.map((e) => e.path)] : "refused");

async function main() {
  const seen = { clean: 0, "with errors": 0, refused: 0 };
  for (let i = 0; i < count; i++) {
    const request = generate(seeded(`query ${i}`));
    const body = JSON.stringify(request);
    const got = await (await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body })).json();
    const want = execute(request.query, JSON.parse(body).variables);
    assert.equal(essence(got), essence(want), `${body}\n got ${JSON.stringify(got)}\nwant ${JSON.stringify(want)}`);
    seen["data" in want ? (want.errors ? "with errors" : "clean") : "refused"]++;
  }
  assert(Object.values(seen).every((n) => n > count / 20), JSON.stringify(seen));
  console.log(JSON.stringify(seen));
}

main();

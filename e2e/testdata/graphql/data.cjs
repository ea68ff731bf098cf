// Made-up data for schema.graphql: the same for a key each time, and sometimes wrong.

function seeded(text) {
  let state = [...text].reduce((h, c) => Math.imul(h ^ c.charCodeAt(0), 16777619), 2166136261) | 1;
  const below = (n) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 4) % n;
  };
  return { below, pick: (list) => list[below(list.length)] };
}

const strays = [null, undefined, "12", "text", 1.5, 2 ** 31, true, 0, [], { a: 1 }];

function make(kind, random) {
  const mostly = (value) => (random.below(10) ? value : random.pick(strays));
  const list = (item) => Array.from({ length: random.below(4) }, item);
  const base = { id: mostly(random.below(50)), title: mostly('é "<\\'), ref: random.below(40) };
  switch (kind) {
    case "car":
      return { __typename: "Car", ...base, fuel: mostly("STEAM"), seats: mostly(-4), grid: list(() => mostly(list(() => mostly(0.25)))), extra: mostly({ b: [1] }) };
    case "flat":
      return { __typename: "Flat", ...base, sold: mostly(false), tags: mostly(list(() => mostly("tag"))) };
    case "user":
      return { __typename: "User", ...base, name: mostly("name"), car: random.below(3) ? make("car", random) : null };
    case "thing":
      return random.pick([null, { __typename: "Boat" }, ...Array(12).fill(0)].map((odd) => () => (odd === 0 ? make(random.pick(["car", "flat"]), random) : odd)))();
    case "things":
      return list(() => make("thing", random));
    case "found":
      return ["user", "car", "flat"].map((of) => make(of, random));
  }
}

// valueOf returns what a back end would send, as JSON has it.
const valueOf = (key) => JSON.parse(JSON.stringify(make(key.split("-")[0], seeded(key))));
const fails = (key) => !key.endsWith("-1") && seeded("fails " + key).below(9) === 0;

module.exports = { seeded, valueOf, fails };

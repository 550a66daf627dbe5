// The JSON Schemas, under a validator that is not ours.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { Ajv } from "ajv";
import { parse } from "smol-toml";

import { folder, run } from "./sandbox.js";

const [ajv, schemas] = [new Ajv(), join(folder, "village/.schemas")];
for (const name of readdirSync(schemas)) ajv.addSchema(JSON.parse(readFileSync(join(schemas, name), "utf8")), name);

/** @type {Record<string, string>} */
const BY_PATH = { "world.toml": "world.json", actors: "actors.json", assets: "assets.json", prefabs: "prefab.json" };

test("every file of the starter, the demo, the quest and the fixture is valid", () => {
  run("demo --out demo --actors 1000 --seconds 1");
  let count = 0;
  for (const world of [join(folder, "village"), join(folder, "demo/world"), "../../tools/cli/examples/quest/world", "../fixtures/1/village"]) {
    for (const file of readdirSync(world, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".toml"))) {
      const schema = BY_PATH[file.split(/[\\/]/)[0]];
      if (!schema) continue;
      assert.ok(ajv.validate(schema, parse(readFileSync(join(world, file), "utf8"))), `${world}/${file}: ${ajv.errorsText()}`);
      count++;
    }
  }
  assert.ok(count > 15);
});

test("a mistyped key, a wrong type and a wrong choice are not", () => {
  assert.equal(ajv.validate("actors.json", parse("id = 'a'\npositon = [0, 0, 0]")), false);
  assert.equal(ajv.validate("actors.json", parse("actor = [{ id = 'a', position = [0, 0] }]")), false);
  assert.equal(ajv.validate("world.json", parse("layer = [{ name = 'a', initial = 'on' }]")), false);
});

// Regenerates src/render/kustomize/merge-keys.json from the Kubernetes schema that kustomize has built in:
//   node scripts/merge-keys.mjs KUSTOMIZE_CLONE/kyaml/openapi/kubernetesapi/data/*.json.gz
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gunzipSync } from "node:zlib";

const KINDS = "x-kubernetes-group-version-kind";
const STRATEGY = "x-kubernetes-patch-strategy";
const MERGE_FIELDS = ["type", STRATEGY, "x-kubernetes-patch-merge-key", "x-kubernetes-list-map-keys"];

if (process.argv.length !== 3) {
  console.error("usage: node scripts/merge-keys.mjs SCHEMA.json.gz");
  process.exit(2);
}
const { definitions } = JSON.parse(gunzipSync(readFileSync(process.argv[2])));

/** Definitions with the same content are kept once, under the first name. */
const kept = new Map();
const visited = new Map();

function keep(name) {
  if (!visited.has(name)) {
    visited.set(name, undefined);
    const properties = Object.entries(definitions[name].properties ?? {})
      .map(([field, schema]) => [field, trim(schema)])
      .filter(([, schema]) => schema);
    // With no schema, kustomize would merge an object embedded here by its own kind.
    if (properties.length > 0 || name.endsWith(".RawExtension")) {
      const content = JSON.stringify(properties);
      if (!kept.has(content)) kept.set(content, { name, schema: { properties: Object.fromEntries(properties) } });
      visited.set(name, kept.get(content));
    }
  }
  return visited.get(name);
}

/** The part of a schema that leads to a list which is merged. kustomize does not look inside any other list. */
function trim(schema) {
  if (schema?.$ref) {
    const target = keep(schema.$ref.split("/").at(-1));
    return target && { $ref: `#/definitions/${target.name}` };
  }
  if (schema?.type === "array" && schema[STRATEGY]?.includes("merge"))
    return {
      ...Object.fromEntries(MERGE_FIELDS.map((field) => [field, schema[field]])),
      items: trim(schema.items) ?? {},
    };
  const additionalProperties = schema?.additionalProperties && trim(schema.additionalProperties);
  return additionalProperties && { additionalProperties };
}

for (const [name, definition] of Object.entries(definitions)) {
  const { schema } = (definition[KINDS] && keep(name)) || {};
  if (schema) schema[KINDS] = [...(schema[KINDS] ?? []), ...definition[KINDS]];
}

const lines = Array.from(kept.values(), ({ name, schema }) => `${JSON.stringify(name)}:${JSON.stringify(schema)}`);
writeFileSync(
  resolve(import.meta.dirname, "../src/render/kustomize/merge-keys.json"),
  `{"definitions":{\n${lines.join(",\n")}\n}}\n`,
);

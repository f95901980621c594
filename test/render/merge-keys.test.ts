import { readFileSync } from "node:fs";
import { afterEach, expect, it, vi } from "vitest";
import { loadBuiltinSchemas } from "../../src/kube/schemas/schema.ts";
import { tree } from "../support/tree.ts";
import { built, deployment, objectsOf, render, wrappedKustomize, yaml } from "./support.ts";

afterEach(vi.unstubAllEnvs);

const { kinds, definitions } = await loadBuiltinSchemas();
/** Each old item agrees with the new one on another of these, so the result shows which a list merges by. */
const KEYS = "name uid type ip port containerPort protocol mountPath devicePath topologyKey whenUnsatisfiable".split(
  " ",
);

/** A value with every list that the schema has. */
function filled(source, side, above = []) {
  if (typeof source === "string") {
    return source in definitions && !above.includes(source)
      ? filled(definitions[source], side, [...above, source])
      : undefined;
  }
  if (source?.items) {
    const inner = filled(source.items, side, above);
    const item = (agreed, id) => ({
      ...(agreed.includes("name") && inner),
      ...Object.fromEntries(KEYS.map((key) => [key, agreed.includes(key) ? key : id])),
      [side]: "here",
    });
    if (source.items === "string") return [side];
    return side === "new" ? [item(KEYS)] : KEYS.map((key) => item([key], `not-${key}`));
  }
  const fields = Object.entries(source?.properties ?? {})
    .map(([field, schema]) => [field, filled(schema, side, above)])
    .filter(([, value]) => value);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

function everyKind(side) {
  return Object.entries(kinds).map(([id, { definition }], index) => {
    const [apiVersion, kind] = id.split(" ");
    const body = filled(definition, side) ?? {};
    const metadata = { finalizers: [side], ...body.metadata, name: `object-${index}` };
    return { ...body, apiVersion, kind, metadata };
  });
}

/** Renders, and says whether kustomize was handed the merge keys. */
async function renderLogged(dir, lines = "") {
  const { path, log } = wrappedKustomize(`${lines}\n[ "$1" = build ] && ls -a "$2" >> "$log"`);
  vi.stubEnv("PATH", path);
  const objects = objectsOf(await render(dir));
  vi.unstubAllEnvs();
  return { objects, usedMergeKeys: readFileSync(log, "utf8").includes("merge-keys") };
}

it("merges every list of every built-in kind as kustomize does with its own schema", async () => {
  const dir = tree({
    "kustomization.yaml": "resources: [objects.yaml]\npatches: [{path: patch.yaml}]\n",
    "objects.yaml": yaml(...everyKind("old")),
    "patch.yaml": yaml(...everyKind("new")),
  });
  const expected = built(dir);
  const pod = expected.find(({ kind }) => kind === "Pod");
  expect([pod.spec.containers.length, pod.spec.tolerations.length]).toEqual([KEYS.length, 1]);
  expect(await renderLogged(dir)).toEqual({ objects: expected, usedMergeKeys: true });
});

const thing = (items) => ({ apiVersion: "example.com/v1", kind: "Thing", metadata: { name: "a" }, spec: { items } });
const ownSchema = {
  definitions: {
    Thing: {
      "x-kubernetes-group-version-kind": [{ group: "example.com", version: "v1", kind: "Thing" }],
      properties: {
        spec: {
          properties: {
            items: { type: "array", "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "id" },
          },
        },
      },
    },
  },
};

it("leaves alone a build in which a base brings a schema", async () => {
  const dir = tree({
    "kustomization.yaml": yaml({ resources: ["base"], patches: [{ patch: yaml(thing([{ id: "b" }])) }] }),
    "base/kustomization.yaml": yaml({ resources: ["thing.yaml"], openapi: { path: "schema.json" } }),
    "base/schema.json": JSON.stringify(ownSchema),
    "base/thing.yaml": yaml(thing([{ id: "a" }])),
  });
  expect(built(dir)[0].spec.items).toHaveLength(2);
  expect(await renderLogged(dir)).toEqual({ objects: built(dir), usedMergeKeys: false });
});

it("leaves alone a kustomize whose own schema is not known", async () => {
  const dir = tree({
    "kustomization.yaml": yaml({
      resources: ["web.yaml"],
      patches: [{ patch: yaml(deployment("web", { args: [] })) }],
    }),
    "web.yaml": yaml(deployment()),
  });
  const result = await renderLogged(dir, '[ "$1" = version ] && echo v5.9.0 && exit');
  expect(result).toEqual({ objects: built(dir), usedMergeKeys: false });
});

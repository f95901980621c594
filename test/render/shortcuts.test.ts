import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { seeded } from "../support/random.ts";
import { tree } from "../support/tree.ts";
import { built, deployment, failureOf, objectsOf, render, renderAll, wrappedKustomize, yaml } from "./support.ts";

afterEach(vi.unstubAllEnvs);

it.each([1, 2])("seed %i: overlays that share a kustomize run come out as they do alone", async (seed) => {
  const random = seeded(seed);
  const files = { "broken/kustomization.yaml": "resources: [a.yaml]\n", "broken/a.yaml": "kind: A\n" };
  for (let index = 0; index < 24; index++) {
    // Few names, so that one overlay often refers to what only another has.
    const name = () => `name-${random.below(30)}`;
    const web = deployment(`web-${index}`, { envFrom: [{ configMapRef: { name: name() } }] });
    if (random.chance(0.5)) web.metadata.annotations = { z: "a" };
    files[`o${index}/web.yaml`] = yaml(web);
    files[`o${index}/kustomization.yaml`] = yaml({
      resources: ["web.yaml"],
      namespace: random.pick(["one", "two", undefined]),
      configMapGenerator: random.chance(0.5) ? [{ name: name(), literals: [`a=${index}`] }] : [],
    });
  }
  const dir = tree(files);
  const { path, log } = wrappedKustomize('echo "$2" >> "$log"');
  vi.stubEnv("PATH", path);
  const [broken, ...bundles] = await renderAll(dir);
  expect(readFileSync(log, "utf8")).toMatch(/^batch-/m);
  expect(failureOf(broken)).toMatch(/^broken\/a.yaml:1/);
  for (const bundle of bundles) expect(objectsOf(bundle)).toEqual(built(join(dir, bundle.path)));
});

const properties = Object.fromEntries(
  Array.from({ length: 60 }, (_, index) => [`field${index}`, { type: "string", enum: ["on", "off"] }]),
);
const crd = yaml({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "things.example.com" },
  spec: { versions: [{ name: "v1", schema: { openAPIV3Schema: { type: "object", properties } }, served: true }] },
});
const inSchema = "spec.versions.0.schema.openAPIV3Schema.type";

it.each([
  ["nothing touches it", crd, {}],
  [
    "a patch reaches into it",
    crd,
    {
      patches: [
        { target: { name: "things.*" }, patch: yaml([{ op: "remove", path: `/${inSchema.replaceAll(".", "/")}` }]) },
      ],
    },
  ],
  [
    "a replacement writes into it",
    crd,
    { replacements: [{ source: { name: "things.example.com" }, targets: [{ select: {}, fieldPaths: [inSchema] }] }] },
  ],
  [
    "a replacement reads from it",
    crd,
    {
      replacements: [
        {
          source: { name: "things.example.com", fieldPath: inSchema },
          targets: [{ select: {}, fieldPaths: ["spec.versions.0.name"] }],
        },
      ],
    },
  ],
  ["it holds a date", crd.replace("type: object", "example: 2024-01-02"), {}],
  ["it holds a date in a list", crd.replace("type: object", "enum: [2024-01-02]"), {}],
  ["it holds a date and a comment", crd.replace("type: object", "example: 2024-01-02 # day"), {}],
  [
    "it is small, and only text",
    yaml({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: { name: "a" },
      data: { crd: "a:\n  openAPIV3Schema:\n    b: c\n" },
    }),
    {},
  ],
  ["it is only text", yaml({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" }, data: { crd } }), {}],
])("a CRD's schema comes out as kustomize gives it when %s", async (_, text, fields) => {
  const dir = tree({ "crd.yaml": text, "kustomization.yaml": yaml({ resources: ["crd.yaml"], ...fields }) });
  expect(objectsOf(await render(dir))).toEqual(built(dir));
});

it("finds a fault inside a schema, and a line after one", async () => {
  const files = { "kustomization.yaml": "resources: [crd.yaml]\n" };
  expect(failureOf(await render({ ...files, "crd.yaml": crd.replace("field1:", "field0:") }))).toMatch(
    /^crd.yaml:17 .*duplicated/,
  );
  const { manifests } = await render({ ...files, "crd.yaml": crd });
  expect(manifests[0].locate(["spec", "versions", 0, "served"]).line).toBe(crd.split("\n").length - 1);
});

it.each([
  ["maximum: .inf", /./],
  ["1: a", /a key that is a number/],
])("fails as kustomize does on `%s` in a schema", async (line, message) => {
  const dir = tree({ "kustomization.yaml": "resources: [crd.yaml]\n", "crd.yaml": crd.replace("type: object", line) });
  expect(() => built(dir)).toThrow();
  expect(failureOf(await render(dir))).toMatch(message);
});

it("reads a schema as kubectl does where a step applies the file itself", async () => {
  const [object] = objectsOf(await render({ "crd.yaml": crd }, { kind: "files", paths: ["crd.yaml"] }));
  expect(object.spec.versions[0].schema.openAPIV3Schema.properties.field0.enum).toEqual([true, false]);
});

const podPart = { type: "array", items: { type: "object", properties } };
const embedding = (name, spec) =>
  yaml({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name },
    spec: { versions: [{ name: "v1", schema: { openAPIV3Schema: { properties: { [name]: spec } } } }] },
  });

it.each([
  [
    "as a field",
    { properties: { containers: podPart, other: { type: "string" }, volumes: { ...podPart, title: "v" } } },
  ],
  ["in a list", { anyOf: [{ type: "object", containers: podPart }] }],
  ["as text", { description: yaml({ pod: { containers: podPart } }) }],
  ["as a short text", { description: "pod:\n  containers:\n    - a\n", properties }],
  ["with a date in it", { properties: { containers: { ...podPart, example: new Date(0) } } }],
])("schemas that embed a part of a Pod's %s come out as kustomize gives them", async (_, spec) => {
  const dir = tree({
    "kustomization.yaml": "resources: [a.yaml, b.yaml]\n",
    "a.yaml": embedding("a", JSON.parse(JSON.stringify(spec))),
    "b.yaml": embedding("b", JSON.parse(JSON.stringify(spec))),
  });
  expect(objectsOf(await render(dir))).toEqual(built(dir));
});

it("finds a fault inside an embedded part", async () => {
  const text = embedding("a", { properties: { containers: podPart } }).replace("field1:", "field0:");
  const bundle = await render({ "kustomization.yaml": "resources: [a.yaml]\n", "a.yaml": text });
  expect(failureOf(bundle)).toMatch(/^a.yaml:\d+ .*duplicated/);
});

import { expect, test } from "vitest";
import { deployment, object, overlay, script, yaml } from "./manifests.ts";
import { checkEdits, diffEdits, places } from "./repository.ts";

const job = (image) =>
  object("batch/v1", "Job", "migrate", {
    spec: { template: { spec: { restartPolicy: "Never", containers: [{ name: "app", image }] } } },
  });
const prod = (fields = {}) => ({
  "prod/kustomization.yaml": yaml({
    resources: ["../base", "own.yaml"],
    images: [{ name: "app", newTag: "1" }],
    ...fields,
  }),
});
const own = (container = {}) => ({ "prod/own.yaml": yaml(deployment("worker", { image: "worker:1", ...container })) });
const up = (...lines) => ({ "up.sh": script("kind create cluster", ...lines, "kubectl apply -k prod") });
const files = { ...overlay("base", [deployment("web")]), ...prod(), ...own(), ...up() };
const bumped = prod({ images: [{ name: "app", newTag: "2" }] });

test.each([
  ["an image tag", bumped],
  ["a count of replicas", prod({ replicas: [{ name: "web", count: 3 }] })],
  ["an annotation", prod({ commonAnnotations: { owner: "shop" } })],
  ["a label that nothing selects", prod({ labels: [{ pairs: { squad: "shop" }, includeTemplates: true }] })],
  ["a value in the overlay's own resource", own({ image: "worker:2" })],
])("no script is read for %s", async (_, edits) => {
  const { entries, findings, change } = await checkEdits(files, edits);
  expect({ entries, findings }).toEqual({ entries: [], findings: [] });
  expect(change.bundles).toMatchObject([{ path: "prod", status: "changed" }]);
  expect((await diffEdits(files, edits)).objects).toEqual(change.objects);
});

test.each([
  ["a base changes", {}, overlay("base", [deployment("web", { args: ["a"] })])],
  ["a script changes too", {}, { ...bumped, ...up("echo hello") }],
  ["a name changes", {}, prod({ namePrefix: "x-" })],
  ["an image gets another name", {}, prod({ images: [{ name: "app", newName: "other", newTag: "1" }] })],
  ["a value gains a variable", {}, prod({ commonAnnotations: { owner: "${OWNER}" } })],
  ["a field is new", {}, own({ imagePullPolicy: "Always" })],
  ["a step names the changed file", up("kubectl apply -f prod/own.yaml"), own({ image: "worker:2" })],
  ["a script sets Flux up", up("flux bootstrap git --path=prod"), bumped],
])("the scripts are read when %s", async (_, more, edits) => {
  expect((await checkEdits({ ...files, ...more }, edits)).entries).toContain("up.sh");
});

test("a finding in a routine value is weighed by the step that applies it", async () => {
  const { findings } = await checkEdits(
    { ...files, "prod/own.yaml": yaml(job("job:1")) },
    { "prod/own.yaml": yaml(job("job:2")) },
  );
  expect(places(findings)).toEqual(["warning immutable-change prod/own.yaml:11"]);
  expect(findings[0].related.map(({ span }) => span.file)).toContain("up.sh");
});

test("a label is looked at with the steps if another bundle selects it", async () => {
  const service = object("v1", "Service", "web", {
    spec: { selector: { app: "web", tier: "front" }, ports: [{ port: 80 }] },
  });
  const labelled = (tier) => prod({ labels: [{ pairs: { tier }, includeTemplates: true }] });
  const { findings } = await checkEdits(
    {
      ...files,
      ...labelled("front"),
      ...overlay("net", [service, deployment("proxy")]),
      ...up("kubectl apply -k net"),
    },
    labelled("back"),
  );
  expect(findings.map(({ rule }) => rule)).toEqual(["selector-mismatch"]);
});

test("a new image entry that only a script's edit makes idle is found", async () => {
  const { findings } = await checkEdits(
    { ...files, ...prod({ images: [] }), ...up("(cd base && kustomize edit set image app=registry.example/app:1)") },
    bumped,
  );
  expect(findings.map(({ rule }) => rule)).toEqual(["no-op-override"]);
});

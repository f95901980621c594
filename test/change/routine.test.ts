import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { wrappedKustomize } from "../render/support.ts";
import { configMap, deployment, object, overlay, script, yaml } from "./manifests.ts";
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

describe("under Flux", () => {
  const sync = (name, path, spec = {}) =>
    object(
      "kustomize.toolkit.fluxcd.io/v1",
      "Kustomization",
      name,
      {
        spec: { interval: "1h", prune: true, path, sourceRef: { kind: "GitRepository", name: "flux-system" }, ...spec },
      },
      { namespace: "flux-system" },
    );
  const release = (name, chart) =>
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", name, { spec: { interval: "1h", chart: { spec: chart } } });
  const remote = (name, version = "1.0.0") =>
    release(name, { chart: name, version, sourceRef: { kind: "HelmRepository", name: "charts" } });
  const shop = (version, ...more) => overlay("apps/shop", [remote("shop", version), ...more]);
  const template = (value) => yaml(configMap("local", { value }));
  const cluster = {
    "clusters/one/flux-system/gotk-sync.yaml": yaml(sync("flux-system", "./clusters/one")),
    "clusters/one/apps.yaml": yaml(
      sync("shop", "./apps/shop", { postBuild: { substitute: { ZONE: "a" } } }),
      sync("mail", "./apps/mail"),
      sync("local", "./apps/local"),
    ),
    ...shop("1.0.0"),
    ...overlay("apps/mail", [remote("mail")]),
    ...overlay("apps/local", [
      release("local", { chart: "./chart", sourceRef: { kind: "GitRepository", name: "flux-system" } }),
    ]),
    "chart/Chart.yaml": "apiVersion: v2\nname: local\nversion: 1.0.0\n",
    "chart/templates/config.yaml": template("a"),
  };
  const paths = ({ bundles }) => bundles.map(({ path }) => path);

  test("a new chart version builds no other release's folder", async () => {
    const { path, log } = wrappedKustomize('[ "$1" = build ] && echo "$2" >> "$log"');
    vi.stubEnv("PATH", path);
    const report = await checkEdits(cluster, shop("1.1.0")).finally(vi.unstubAllEnvs);
    expect([report.findings, paths(report.change)]).toEqual([[], ["apps/shop"]]);
    expect(readFileSync(log, "utf8")).toContain("apps/shop");
    expect(readFileSync(log, "utf8")).not.toContain("apps/mail");
  });

  test("any other change has the whole cluster checked", async () => {
    expect(paths(await checkEdits(cluster, shop("1.0.0", configMap("new", {}))))).toContain("apps/mail");
  });

  test("a version that becomes a variable with no value is found", async () => {
    const { findings } = await checkEdits(cluster, shop("${VERSION}"));
    expect(findings.map(({ rule }) => rule)).toEqual(["unresolved-variable"]);
  });

  test("a chart in the repository is compared though its release is untouched", async () => {
    expect(paths(await diffEdits(cluster, { "chart/templates/config.yaml": template("b") }))).toEqual(["chart"]);
  });

  test("a count of replicas that Flux now puts back over a script's is found", async () => {
    const web = deployment("web");
    const { findings } = await checkEdits(
      { ...cluster, ...shop("1.0.0", web), "scale.sh": script("kubectl scale deployment web --replicas=5") },
      shop("1.0.0", { ...web, spec: { ...web.spec, replicas: 2 } }),
    );
    expect(places(findings)).toEqual(["warning managed-object-edit scale.sh:3"]);
  });
});

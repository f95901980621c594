import { expect, test } from "vitest";
import { configMap, deployment, object, overlay, script, yaml } from "./manifests.ts";
import { checkEdits } from "./repository.ts";

const found = async (files, edits) =>
  (await checkEdits(files, edits)).findings.map(({ severity, rule }) => `${severity} ${rule}`);

const tagged = (dir, newTag, fields = {}) => ({
  [`${dir}/kustomization.yaml`]: yaml({ resources: ["../base"], images: [{ name: "app", newTag }], ...fields }),
});
const body = { spec: { template: { spec: { containers: [{ name: "app", image: "app:fix" }] } } } };
const hotfix = { "hotfix.sh": script(`kubectl patch deployment web --type merge -p '${JSON.stringify(body)}'`) };
const base = overlay("base", [deployment("web", { args: ["serve"] })]);

test.each([
  ["a new script meets an untouched overlay", tagged("prod", "1"), hotfix, ["warning patch-replaces-list"]],
  [
    "overlays come to agree",
    { ...tagged("prod", "1"), ...tagged("test", "2", { commonAnnotations: { a: "b" } }), ...hotfix },
    tagged("prod", "2"),
    ["warning patch-replaces-list"],
  ],
  [
    "an untouched overlay disagrees",
    { ...tagged("prod", "1"), ...tagged("test", "2") },
    { ...hotfix, ...tagged("prod", "3") },
    [],
  ],
])("a patch on a running cluster is judged by every overlay when %s", async (_, files, edits, expected) => {
  expect(await found({ ...base, ...files }, edits)).toEqual(expected);
});

test("a label that another changed overlay selects is missed by its Service", async () => {
  const labelled = (track) => tagged("app", "1", { labels: [{ pairs: { track }, includeTemplates: true }] });
  const service = object("v1", "Service", "web", { spec: { selector: { app: "web" }, ports: [{ port: 80 }] } });
  const patch = yaml([{ op: "add", path: "/spec/selector/track", value: "stable" }]);
  const edge = (newTag) =>
    overlay("edge", [service, deployment("proxy")], {
      images: [{ name: "app", newTag }],
      patches: [{ target: { kind: "Service" }, patch }],
    });
  const up = { "up.sh": script("kind create cluster", "kubectl apply -k app", "kubectl apply -k edge") };
  expect(
    await found({ ...base, ...labelled("stable"), ...edge("1"), ...up }, { ...labelled("canary"), ...edge("2") }),
  ).toEqual(["warning selector-mismatch"]);
});

test("a probe of another host is judged by the Namespace of another bundle", async () => {
  const labels = { "pod-security.kubernetes.io/enforce": "baseline" };
  const app = (more) =>
    overlay("app", [deployment("web", { livenessProbe: { tcpSocket: { port: 80, ...more } } })], { namespace: "shop" });
  const files = {
    ...app({}),
    ...overlay("setup", [object("v1", "Namespace", "shop", {}, { labels })]),
    "up.sh": script("kind create cluster", "kubectl apply -k setup", "kubectl apply -k app"),
  };
  expect(await found(files, app({ host: "db" }))).toEqual(["warning pod-security"]);
});

const reads = (name) => deployment("web", { envFrom: [{ configMapRef: { name } }] });
const generated = (value) => ({ configMapGenerator: [{ name: "settings", literals: [`A=${value}`] }] });

test("a patch of a hashed name is an error where another script shows the namespace", async () => {
  const files = {
    ...overlay("prod", [reads("settings")], generated("a")),
    "deploy.sh": script("kubectl apply -n shop -k prod"),
  };
  const debug = { "debug.sh": script(`kubectl -n shop patch configmap settings -p '{"data":{"A":"c"}}'`) };
  expect(await found(files, debug)).toEqual(["error hashed-name-mismatch"]);
});

test("a hashed name that another bundle spells out is lost when the data changes", async () => {
  const config = (value) => ({ "config/kustomization.yaml": yaml(generated(value)) });
  const files = {
    ...config("b"),
    ...overlay("app", [reads("settings-b9t2424hkf")]),
    "up.sh": script("kubectl apply -k config", "kubectl apply -k app"),
  };
  expect(await found(files, config("c"))).toEqual(["warning dangling-reference"]);
});

test("a folder that a comment no longer offers is checked as one in use", async () => {
  const files = {
    ...base,
    ...overlay("metrics", [object("monitoring.coreos.com/v1", "ServiceMonitor", "web")]),
    "prod/kustomization.yaml": "resources:\n- ../base\n#- ../metrics\n",
  };
  expect(await found(files, { "prod/kustomization.yaml": "resources:\n- ../base\n" })).toEqual(["warning missing-crd"]);
});

test("a new overlay's large object is let be where a step applies the same one server-side", async () => {
  const large = [configMap("large", { text: "x".repeat(300_000) })];
  const files = { ...overlay("prod", large), "up.sh": script("kubectl apply --server-side -k prod") };
  expect(await found(files, overlay("test", large))).toEqual([]);
  expect(await found(base, overlay("test", large))).toEqual(["warning apply-too-large"]);
});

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
    patches: [{ path: "size.yaml" }],
    ...fields,
  }),
});
const own = (container = {}) => ({ "prod/own.yaml": yaml(deployment("worker", { image: "worker:1", ...container })) });
const sized = (memory, replicas = 1) => ({
  "prod/size.yaml": yaml(
    object("apps/v1", "Deployment", "web", {
      spec: { replicas, template: { spec: { containers: [{ name: "app", resources: { requests: { memory } } }] } } },
    }),
  ),
});
const up = (...lines) => ({ "up.sh": script("kind create cluster", ...lines, "kubectl apply -k prod") });
const files = { ...overlay("base", [deployment("web")]), ...prod(), ...own(), ...sized("1Mi"), ...up() };
const bumped = prod({ images: [{ name: "app", newTag: "2" }] });

test.each([
  ["an image tag", bumped],
  ["a count of replicas", prod({ replicas: [{ name: "web", count: 3 }] })],
  ["an annotation", prod({ commonAnnotations: { owner: "shop" } })],
  ["a label that nothing selects", prod({ labels: [{ pairs: { squad: "shop" }, includeTemplates: true }] })],
  ["a count of replicas in a patch", sized("1Mi", 2)],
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
  ["a resource changes, which a step may apply by itself", {}, own({ image: "worker:2" })],
  ["a step names the changed patch", up("kubectl patch deploy web --patch-file prod/size.yaml"), sized("1Mi", 2)],
  ["the value is judged beside another", {}, sized("2Mi")],
  ["the bundle has a variable", own({ args: ["${ZONE}"] }), bumped],
  ["a script sets the image", up("(cd prod && kustomize edit set image app=app:5)"), bumped],
  ["a script sets the namespace", up("(cd prod && kustomize edit set namespace shop)"), bumped],
  ["a script sets Flux up", up("flux bootstrap git --path=prod"), bumped],
  ["a script hands the overlay to Flux", up("flux create kustomization a --path=prod"), bumped],
])("the scripts are read when %s", async (_, more, edits) => {
  expect((await checkEdits({ ...files, ...more }, edits)).entries).toContain("up.sh");
});

test("a request over the limit that a script patches in is found", async () => {
  const container = { name: "app", resources: { limits: { memory: "5Mi" } } };
  const limit = object("apps/v1", "Deployment", "web", { spec: { template: { spec: { containers: [container] } } } });
  const { findings } = await checkEdits(
    { ...files, "prod/limit.yaml": yaml(limit), ...up("(cd prod && kustomize edit add patch --path limit.yaml)") },
    sized("9Mi"),
  );
  expect(findings.map(({ rule }) => rule)).toEqual(["schema"]);
});

test.each([
  ["runner", '{{ .Values.account | default "runner" }}'],
  ["shop.example.com-runner", '{{ "shop.example.com" }}-runner'],
])("a chart that composes the name %s misses its maker", async (name, composed) => {
  const account = (name) => overlay("setup", [object("v1", "ServiceAccount", name)]);
  const { findings } = await checkEdits(
    {
      ...account(name),
      "chart/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
      "chart/templates/web.yaml": yaml(deployment("web", {}, { serviceAccountName: "NAME" })).replace("NAME", composed),
      "up.sh": script("helm install web ./chart"),
    },
    account("other"),
  );
  expect(findings.map(({ rule }) => rule)).toEqual(["dangling-reference"]);
});

test("a finding in a routine value is weighed by the step that applies it", async () => {
  const { findings } = await checkEdits({ ...files, "prod/own.yaml": yaml(job("app:0")) }, bumped);
  expect(places(findings)).toEqual(["warning immutable-change prod/kustomization.yaml:6"]);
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

  test("a variable that is repaired counts as fixed", async () => {
    const { change } = await checkEdits({ ...cluster, ...shop("${ZOEN}") }, shop("1.0.0"));
    expect(change.fixed.map(({ rule }) => rule)).toEqual(["unresolved-variable"]);
  });

  test("a Flux that is upgraded refuses the variable that it let through", async () => {
    const flux = (tag) => ({
      "clusters/one/flux-system/gotk-components.yaml": yaml(
        deployment("kustomize-controller", { image: `ghcr.io/fluxcd/kustomize-controller:${tag}` }),
      ),
    });
    const usesHome = shop("1.0.0", configMap("run", { "run.sh": "#!/bin/sh\ncd ${HOME}\n" }));
    const { findings } = await checkEdits({ ...cluster, ...usesHome, ...flux("v1.8.0") }, flux("v1.9.0"));
    expect(findings.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual(["error unresolved-variable"]);
  });

  test("variables are found in an untouched release's folder, though it renames them", async () => {
    const postBuild = { substituteFrom: [{ kind: "ConfigMap", name: "prod-settings" }] };
    const web = (tag) => overlay("apps/shop", [deployment("web", { image: `app:${tag}` })], { namespace: "${ZONE}" });
    const settings = {
      ...configMap("settings", { ZONE: "east" }),
      metadata: { name: "settings", namespace: "flux-system" },
    };
    const { objects } = await diffEdits(
      {
        ...cluster,
        ...web(1),
        ...overlay("apps/mail", [remote("mail"), settings], { namePrefix: "prod-" }),
        "clusters/one/apps.yaml": yaml(sync("shop", "./apps/shop", { postBuild }), sync("mail", "./apps/mail")),
      },
      web(2),
    );
    expect(objects.map(({ ref }) => ref.namespace)).toEqual(["east"]);
  });

  test("a chart is compared that only a patch points its release at", async () => {
    const value = { chart: "./chart", sourceRef: { kind: "GitRepository", name: "flux-system" } };
    const patches = [
      { target: { kind: "HelmRelease" }, patch: yaml([{ op: "replace", path: "/spec/chart/spec", value }]) },
    ];
    const patched = {
      ...cluster,
      ...overlay("apps/local", [remote("local")]),
      "clusters/one/apps.yaml": yaml(sync("local", "./apps/local", { patches })),
    };
    expect(paths(await diffEdits(patched, { "chart/templates/config.yaml": template("b") }))).toEqual(["chart"]);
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

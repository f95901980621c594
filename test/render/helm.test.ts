import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { placeOf } from "../../src/repo/span.ts";
import { UNKNOWN } from "../../src/repo/unknown.ts";
import { onPath } from "../../src/tools/environment.ts";
import { tree } from "../support/tree.ts";
import { built, configMap, failureOf, gapsOf, namesOf, objectsOf, render, yaml } from "./support.ts";

const description = (name, dependencies = []) => yaml({ apiVersion: "v2", name, version: "1.0.0", dependencies });
const chart = {
  "charts/app/Chart.yaml": description("app"),
  "charts/app/values.yaml": "a: default\nb: default\nc: default\n",
  "charts/app/templates/settings.yaml": `{{- if .Values.a }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-settings
data:
  a: {{ .Values.a }}
  b: {{ .Values.b }}
  c: {{ required "c is needed" .Values.c }}
{{- end }}
`,
};
const helm = (files, more = {}) =>
  render({ ...chart, ...files }, { kind: "helm", chart: "charts/app", release: "r", ...more });

it("lays values over each other, and points into the template", async () => {
  const crds = {
    "charts/app/crds/all.yaml": yaml(configMap("one"), configMap("two")),
    "prod.yaml": "a: file\nb: file\n",
  };
  const { manifests } = await helm(crds, {
    valuesFiles: ["prod.yaml"],
    values: { b: "inline" },
    set: [["--set", `c=${UNKNOWN}`]],
  });
  expect(manifests.map(({ inCrdsFolder }) => inCrdsFolder)).toEqual([true, true, undefined]);
  expect(manifests[2].object.data).toEqual({ a: "file", b: "inline", c: UNKNOWN });
  expect(placeOf(manifests[2].locate(["data", "b"]))).toBe("charts/app/templates/settings.yaml:8");
  expect(placeOf(manifests[1].locate(["kind"]))).toBe("charts/app/crds/all.yaml:9");
  expect(namesOf(await helm(crds, { skipCrds: true, release: UNKNOWN }))).toEqual([`${UNKNOWN}-settings`]);
});

it("uses local and packaged dependencies, and counts the others that are turned on", async () => {
  const remote = { version: "^2.1.0", repository: "https://example.com/charts" };
  const dir = tree({
    ...chart,
    "charts/app/Chart.yaml": description("app", [
      { name: "near", version: "1.0.0", repository: "file://../near" },
      { name: "packed", version: "1.0.0", repository: remote.repository },
      { name: "far", ...remote },
      { name: "unused", condition: "unused.enabled", ...remote },
    ]),
    "charts/near/Chart.yaml": description("near"),
    "charts/near/templates/a.yaml": yaml(configMap("near")),
    "packed/Chart.yaml": description("packed"),
    [`packed/templates/${"long".repeat(30)}.yaml`]: yaml(configMap("packed")),
  });
  execFileSync("helm", ["package", "packed", "--destination", "charts/app/charts"], { cwd: dir, stdio: "pipe" });
  const bundle = await render(dir, {
    kind: "helm",
    chart: "charts/app",
    release: "r",
    set: [["--set", "unused.enabled=false"]],
  });
  expect(bundle.manifests.map(({ file }) => file)).toEqual([
    "charts/near/templates/a.yaml",
    "charts/app/Chart.yaml",
    "charts/app/templates/settings.yaml",
  ]);
  expect(bundle.gaps).toMatchObject([{ address: "https://example.com/charts/far", span: { line: 11 } }]);
});

const template = (text) => ({ "charts/app/templates/t.yaml": text });
it.each([
  [
    template('{{ fail "set a volume: read-only file system" }}'),
    {},
    "charts/app/templates/t.yaml:1 the chart refuses these values: set a volume: read-only file system",
  ],
  [{}, { values: { c: "" } }, "charts/app/templates/settings.yaml:9 the chart refuses these values: c is needed"],
  [
    template("\na: {{ .Values.x.y }}\n"),
    {},
    "charts/app/templates/t.yaml:2 `.Values.x.y` reads a value whose parent is not set",
  ],
  [
    template("\n\n{{ nope }}\n"),
    {},
    'charts/app/templates/t.yaml:3 helm cannot render the chart: function "nope" not defined',
  ],
  [template("a: b: hunter2\n"), {}, "charts/app/templates/t.yaml:1 `t.yaml` renders text that is not a valid manifest"],
  [
    { "charts/app/values.schema.json": '{"properties": {"a": {"type": "number"}}}' },
    {},
    "charts/app/Chart.yaml:1 the values do not meet the chart's schema at `/a`",
  ],
  [{}, { valuesFiles: ["gone.yaml"] }, "gone.yaml:1 `gone.yaml` does not exist"],
])("%#: places helm's error", async (files, source, failure) => {
  expect(failureOf(await helm(files, source))).toBe(failure);
});

it.each([
  [{}, { values: { c: "" }, set: [["--set", UNKNOWN]] }],
  [template('{{ if not (.Capabilities.APIVersions.Has "a/v1") }}{{ fail "no" }}{{ end }}'), {}],
  [
    {
      "charts/app/Chart.yaml": description("app", [{ name: "lib", version: "1.0.0" }]),
      ...template('{{ include "lib.x" . }}'),
    },
    {},
  ],
])("%#: does not blame the chart for what is not known here", async (files, source) => {
  const bundle = await helm(files, source);
  expect([failureOf(bundle), gapsOf(bundle).at(-1)]).toEqual([
    undefined,
    expect.stringContaining("with what can be known here"),
  ]);
});

it("counts a chart as skipped where there is no helm", async () => {
  const bin = tree();
  symlinkSync(onPath("kustomize"), join(bin, "kustomize"));
  vi.stubEnv("PATH", bin);
  expect(gapsOf(await helm({}).finally(vi.unstubAllEnvs))).toEqual(["charts/app/Chart.yaml:1 helm is not installed"]);
});

it("renders helmCharts as kustomize does", async () => {
  const helmCharts = [{ name: "app", releaseName: "r", valuesFile: "prod.yaml", valuesInline: { b: "inline" } }];
  const dir = tree({
    ...chart,
    "prod.yaml": "a: file\n",
    "kustomization.yaml": yaml({ helmCharts, namePrefix: "x-" }),
  });
  const bundle = await render(dir, { enableHelm: true });
  expect(objectsOf(bundle)).toEqual(built(dir, "--enable-helm"));
  expect(placeOf(bundle.manifests[0].locate(["data", "b"]))).toBe("charts/app/templates/settings.yaml:8");
  const broken = await render(
    { ...chart, "kustomization.yaml": yaml({ helmCharts: [{ name: "app", valuesInline: { c: "" } }] }) },
    { enableHelm: true },
  );
  expect(failureOf(broken)).toBe("charts/app/templates/settings.yaml:9 the chart refuses these values: c is needed");
});

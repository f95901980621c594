import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, it, vi } from "vitest";
import { FatalError } from "../../src/repo/errors.ts";
import { tree, writeFiles } from "../support/tree.ts";
import { configMap, failureOf, gapsOf, namesOf, render, wrappedKustomize, yaml } from "./support.ts";

afterEach(vi.unstubAllEnvs);

const chart = {
  "charts/a/Chart.yaml": yaml({ apiVersion: "v2", name: "a", version: "1.0.0" }),
  "charts/a/templates/a.yaml": yaml(configMap("a", { all: 'x{{ .Values.data }}{{ .Files.Get "linked" | b64enc }}' })),
};
const flags = { loadRestrictionsNone: true, enableHelm: true };

describe("reads nothing outside the repository", () => {
  const generator = { apiVersion: "builtin", kind: "ConfigMapGenerator", metadata: { name: "a" } };
  it.each([
    (file) => ({ resources: [file] }),
    () => ({ resources: ["../outside.yaml", "linked", ".git/config", "base/../../outside.yaml"] }),
    (file) => ({ RESOURCEſ: [file], ConfigMapGenerator: [{ name: "a", FILES: [file], Env: file }] }),
    (file) => ({ generators: [yaml({ ...generator, files: [file] })] }),
    (file) => ({
      generators: [JSON.stringify({ apiVersion: "builtin", Kind: "List", items: [{ ...generator, files: [file] }] })],
    }),
    (file) => ({ generators: [JSON.stringify({ ...generator, "<<": { files: [file] } })] }),
    (file) => ({ helmCharts: [{ name: "a", valuesFile: file }] }),
    (file) => ({ helmCharts: [{ name: "a", additionalValuesFiles: [`empty,${file}`] }] }),
    (file) => ({ helmCharts: [{ name: "a", releaseName: `--values=${file}` }] }),
  ])("%#", async (fields) => {
    const outside = yaml(configMap("leak", { leak: "leak" }));
    const parent = tree({ "outside.yaml": outside });
    const [dir, file] = [join(parent, "repo"), join(parent, "outside.yaml")];
    writeFiles(dir, {
      ...chart,
      ".git/config": outside,
      empty: "",
      [`empty,${file}`]: "",
      "kustomization.yaml": yaml(fields(file)),
    });
    for (const link of ["linked", "charts/a/linked"]) symlinkSync(file, join(dir, link));
    const bundle = await render(dir, flags);
    expect(failureOf(bundle)).toBeUndefined();
    expect(JSON.stringify(bundle)).not.toMatch(/leak|YXBp/);
  });

  it("through a chart's schema or --set-file", async () => {
    const file = join(tree({ "schema.json": '{"required": ["leak"]}' }), "schema.json");
    const files = { ...chart, "charts/a/values.schema.json": JSON.stringify({ $ref: `file://${file}` }) };
    const bundle = await render(files, {
      kind: "helm",
      chart: "charts/a",
      release: "r",
      set: [["--set-file", `data=${file}`]],
    });
    expect(namesOf(bundle)).toEqual(["a"]);
    expect(JSON.stringify(bundle)).not.toMatch("leak");
  });
});

it("runs none of the repository's programs, and gives kustomize no token", async () => {
  const ran = join(tree(), "ran");
  const script = `#!/bin/sh\ntouch ${ran}\n`;
  const annotations = { "config.kubernetes.io/function": "exec: {path: ./bin/kustomize}" };
  const dir = tree({
    ...chart,
    "bin/kustomize": script,
    "bin/helm": script,
    "kustomization.yaml": yaml({ helmCharts: [{ name: "a" }], transformers: ["function.yaml"] }),
    "function.yaml": yaml({ apiVersion: "example.com/v1", kind: "Run", metadata: { name: "a", annotations } }),
  });
  const { path, log } = wrappedKustomize('env > "$log"');
  vi.stubEnv("PATH", `bin:${dir}/bin::${path}`);
  vi.stubEnv("GITHUB_TOKEN", "made-up");
  expect(namesOf(await render(dir, flags))).toEqual(["a"]);
  expect(
    namesOf(
      await render(dir, { kind: "helm", chart: "charts/a", release: "r", set: [["--post-renderer", "bin/helm"]] }),
    ),
  ).toEqual(["a"]);
  expect(existsSync(ran)).toBe(false);
  expect(readFileSync(log, "utf8")).not.toMatch("made-up");
});

it("does not let a chart's name template read the environment", async () => {
  vi.stubEnv("NO_PROXY", "leak");
  const template = { "charts/a/templates/a.yaml": yaml(configMap("a-{{ .Release.Name }}")) };
  const helmCharts = [{ name: "a", NameTemplate: '{{ env "NO_PROXY" }}' }];
  const bundle = await render({ ...chart, ...template, "kustomization.yaml": yaml({ helmCharts }) }, flags);
  expect([namesOf(bundle), gapsOf(bundle)]).toEqual([[], [expect.stringContaining("is not run")]]);
});

describe("limits", () => {
  const doubling = Array.from(
    { length: 40 },
    (_, level) => `l${level + 1}: &l${level + 1} [*l${level}, *l${level}]\n`,
  ).join("");
  const simple = { "kustomization.yaml": "resources: [a.yaml]\n", "a.yaml": yaml(configMap("a")) };

  it.each([
    [`l0: &l0 [a]\n${doubling}`, "aliases expand past the limit"],
    ["l0: &l0 [*l0]\n", "aliases expand past the limit"],
    [`deep: ${"[".repeat(500)}${"]".repeat(500)}\n`, "nested past the limit of 200"],
  ])("%#: on YAML", async (text, reason) => {
    for (const source of [{}, { kind: "files", paths: ["a.yaml"] }]) {
      const bundle = await render({ ...simple, "a.yaml": simple["a.yaml"] + text }, source);
      expect([failureOf(bundle), gapsOf(bundle)]).toEqual([undefined, [expect.stringContaining(reason)]]);
    }
  });

  it("on kustomizations that each include the next twice", async () => {
    const levels = Array.from({ length: 40 }, (_, level) => [
      `${level}/kustomization.yaml`,
      `resources: [../${level + 1}, ../${level + 1}]\n`,
    ]);
    const bundle = await render(
      { ...Object.fromEntries(levels), "40/kustomization.yaml": "resources: []\n" },
      { dir: "0" },
    );
    expect(gapsOf(bundle)).toEqual([expect.stringContaining("20000 inclusions")]);
  });

  it.each([
    ["sleep 600", "0.2", "ran past the limit of 0.2 s"],
    ["exec yes", "", "over the limit of 64 MiB"],
  ])("on a build that does `%s`", async (line, seconds, reason) => {
    vi.stubEnv("PATH", wrappedKustomize(line).path);
    vi.stubEnv("DEPLOYLINT_RENDER_TIMEOUT", seconds);
    expect(gapsOf(await render(simple))).toEqual([expect.stringContaining(reason)]);
  });

  it("a killed kustomize ends the check, and leaves no scratch folder, not even its own", async () => {
    const scratch = tree();
    vi.stubEnv("PATH", wrappedKustomize("mktemp; kill -9 $$").path);
    vi.stubEnv("TMPDIR", scratch);
    await expect(render(simple)).rejects.toEqual(
      new FatalError("kustomize was killed by SIGKILL, so the check is not complete. Is the machine short of memory?"),
    );
    expect(readdirSync(scratch)).toEqual([]);
  });
});

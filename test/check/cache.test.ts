import { readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { analyse } from "../../src/check/analyse.ts";
import { check } from "../../src/check/check.ts";
import { readPlans, readPlansInTurn } from "../../src/plan/entries.ts";
import { wrappedKustomize } from "../render/support.ts";
import { tree, writeFiles } from "../support/tree.ts";

vi.mock("../../src/plan/entries.ts", { spy: true });
vi.mock("../../src/check/analyse.ts", { spy: true });

const SECRET = "hunter2/hunter2";
const service = (name) => `apiVersion: v1\nkind: Service\nmetadata:\n  name: ${name}\nspec:\n  portz: []\n`;
const files = {
  Makefile: "include vars.mk\nup:\n\tkind create cluster\n\t./up.sh $(DIR)\n",
  "vars.mk": "DIR = one\n",
  "up.sh": `#!/bin/bash
. ./lib.sh
for file in "$1"/*.yaml; do kubectl apply -f "$file"; done
kubectl apply -k overlay
if [ ! -f flag.txt ]; then kubectl apply -f two; fi
kubectl apply -f made.yaml
kubectl apply -f - <<END
apiVersion: v1
kind: Secret
metadata:
  name: $NAME
stringData:
  password: ${SECRET}
---
${service("inline")}END
`,
  "lib.sh": "NAME=first\n",
  "one/a.yaml": service("a"),
  "two/b.yaml": service("b"),
  "overlay/kustomization.yaml": "resources: [c.yaml]\n",
  "overlay/c.yaml": service("c"),
};

let cache = "";
beforeEach(() => {
  cache = tree();
  vi.stubEnv("DEPLOYLINT_CACHE_DIR", cache);
  vi.clearAllMocks();
});
afterEach(vi.unstubAllEnvs);

const report = (dir, isCached = true) => check({ dir, offline: true, cache: isCached });
const entries = () => readdirSync(join(cache, "renders")).map((name) => join(cache, "renders", name));

it("reads no script again, also to place a finding in a heredoc, and keeps no readable Secret", async () => {
  const first = await report(tree(files));
  expect(first.findings.map(({ rule, span }) => `${rule} ${span.file}:${span.line}`)).toContain("schema up.sh:20");
  expect(await report(tree({ ...files, "notes.md": "" }))).toEqual(first);
  expect(readPlansInTurn).toHaveBeenCalledOnce();
  expect(readPlans).not.toHaveBeenCalled();
  expect(
    entries()
      .map((path) => readFileSync(path, "latin1"))
      .join(),
  ).not.toContain("hunter2");
});

it("gives the uncached report after each kind of input changes", async () => {
  const dir = tree(files);
  let last = await report(dir);
  for (const change of [
    () => writeFiles(dir, { "up.sh": files["up.sh"].replace("\n", "\n\n") }),
    () => writeFiles(dir, { "lib.sh": "NAME=Not_Valid\n" }),
    () => writeFiles(dir, { "one/new.yaml": service("new") }),
    () => writeFiles(dir, { "one/a.yaml": service("other") }),
    () => writeFiles(dir, { "flag.txt": "" }),
    () => writeFiles(dir, { "overlay/c.yaml": service("d") }),
    () => writeFiles(dir, { "vars.mk": "DIR = two\n" }),
    () => writeFiles(dir, { ".gitignore": "made.yaml\n" }),
    () => symlinkSync("one/new.yaml", join(dir, "made.yaml")),
    () => writeFiles(dir, { "other.sh": "kubectl apply -f one\n" }),
    () => writeFiles(dir, { ".deploylint.yaml": "entries:\n  exclude: [other.sh]\n" }),
    () => writeFiles(dir, { "unused/kustomization.yaml": "resources: [e.yaml]\n" }),
    () => writeFiles(dir, { "unused/e.yaml": service("e") }),
    () => writeFiles(dir, { "unused/e.yaml": `# deploylint-ignore-file schema\n${service("e")}` }),
    () => rmSync(join(dir, "lib.sh")),
  ]) {
    change();
    const now = await report(dir, false);
    expect(now, String(change)).not.toEqual(last);
    expect(await report(dir), String(change)).toEqual(now);
    expect(await report(dir), String(change)).toEqual(now);
    last = now;
  }
}, 60_000);

it("analyses again only when something that it read, an option or kustomize's version changes", async () => {
  const { path, log } = wrappedKustomize('[ "$1" = version ] && cat "$log.version" 2>/dev/null');
  vi.stubEnv("PATH", path);
  const dir = tree({ ...files, "main.go": "package a" });
  const first = await report(dir);
  writeFiles(dir, { "main.go": "package b" });
  expect(await report(dir)).toEqual(first);
  expect(analyse).toHaveBeenCalledTimes(1);
  writeFileSync(`${log}.version`, "other");
  await report(dir);
  await check({ dir, offline: true, cache: true, kubernetesVersion: "1.33" });
  expect(analyse).toHaveBeenCalledTimes(3);
});

it("keeps no report of a run in which a build hit a limit", async () => {
  const dir = tree(files);
  vi.stubEnv("PATH", wrappedKustomize('[ "$1" = build ] && [ ! -e "$log.once" ] && touch "$log.once" && exit 2').path);
  expect(JSON.stringify((await report(dir)).skipped)).toContain("kustomize crashed");
  expect(await report(dir)).toEqual(await report(dir, false));
});

it("gives the same report whichever entry is damaged", async () => {
  const dir = tree(files);
  const first = await report(dir);
  for (const path of entries()) {
    writeFileSync(path, "damaged");
    expect(await report(dir)).toEqual(first);
  }
}, 60_000);

it("keeps no report under the content of a file that was saved during the check", async () => {
  const dir = tree(files);
  vi.stubEnv(
    "PATH",
    wrappedKustomize(`[ "$1" = build ] && printf "${service("c").replace("portz", "ports")}" > "${dir}/overlay/c.yaml"`)
      .path,
  );
  const before = await report(dir);
  const after = await report(dir, false);
  expect(after).not.toEqual(before);
  expect(await report(dir)).toEqual(after);
});

it.each(["a", "/tmp/my apps/a"])("keeps no failure that the machine caused at %s", async (path) => {
  const dir = tree(files);
  const fail = `echo "Error: open ${path}: disk quota exceeded" >&2 && exit 1`;
  vi.stubEnv("PATH", wrappedKustomize(`[ "$1" = build ] && mkdir "$log.once" 2>/dev/null && ${fail}`).path);
  await expect(report(dir)).rejects.toThrow("kustomize could not finish (disk quota exceeded)");
  expect(await report(dir)).toEqual(await report(dir, false));
});

it("needs no kustomize for an overlay that is refused before it is built", async () => {
  const dir = tree({
    "up.sh": "kubectl apply -k a\n",
    "a/kustomization.yaml": "resources: [../b]\n",
    "b/kustomization.yaml": "resources: [../c]\n",
    "c/kustomization.yaml": "resources: [../d]\n",
    "d/kustomization.yaml": "resources: [../x.yaml]\n",
    "x.yaml": service("x"),
  });
  vi.stubEnv("PATH", tree());
  expect((await report(dir)).findings.map(({ rule }) => rule)).toEqual(["render-error"]);
});

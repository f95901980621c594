import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { wrappedKustomize } from "../render/support.ts";
import { built, cli } from "../support/cli.ts";
import { configMap, crd, manifest, onKind, widget } from "../support/objects.ts";
import { tree } from "../support/tree.ts";

const DEMO = "fixtures/demo";
const check = (dir, ...flags) => cli(["check", dir, "--offline", ...flags]);
const findingsIn = ({ stdout }) =>
  JSON.parse(stdout).findings.map((f) => `${f.severity} ${f.rule} ${f.file}:${f.line}`);

test("the demo has the four faults", async () => {
  const result = await check(DEMO, "--format", "json");
  expect([result.status, result.stderr]).toEqual([1, ""]);
  expect(findingsIn(result)).toEqual([
    "error masked-failure Makefile:15",
    "error missing-crd config/prometheus/monitor.yaml:2",
    "error apply-order config/samples/beacon.yaml:2",
    "warning unhashed-config config/manager/kustomization.yaml:8",
  ]);
});

test("--fail-on sets the exit status", async () => {
  const warned = tree({ "kustomization.yaml": "resources: [w.yaml]", "w.yaml": manifest(widget()) });
  const statusOf = async (dir, level) => (await check(dir, "--fail-on", level)).status;
  expect([await statusOf(warned, "error"), await statusOf(warned, "warning"), await statusOf(DEMO, "never")]).toEqual([
    0, 1, 0,
  ]);
});

test.each([
  [["check", "no/such/folder"], "is not a folder"],
  [["check", "--format", "yaml"], "Allowed choices"],
  [["check", "--kubernetes-version", "latest"], "such as 1.33"],
  [["explain", "missing-crds"], "Did you mean missing-crd?"],
  [["plan", DEMO, "--entry", "Makefile:bootstrp"], "Did you mean Makefile:bootstrap?"],
])("%j cannot run, and says why", async (args, cause) => {
  const { status, stdout, stderr } = await cli(args);
  expect([status, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("a missing kustomize is named, with the remedy", async () => {
  const { status, stderr } = await cli(["check", DEMO, "--offline"], {
    env: { PATH: tree(), DEPLOYLINT_CACHE_DIR: tree() },
  });
  expect(status).toBe(2);
  expect(stderr).toMatch(/kustomize.*(install|PATH)/is);
});

test("nothing to check is said", async () => {
  expect(await check(tree({ "README.md": "" }))).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Nothing to check"),
  });
});

test("files that do not parse are named with their lines, and the rest is still checked", async () => {
  const dir = tree({
    ...onKind("kubectl apply -f widget.yaml"),
    "widget.yaml": manifest(widget()),
    "broken/kustomization.yaml": "resources: [a.yaml]",
    "broken/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: [\n",
    "broken.sh": "#!/bin/bash\nkubectl apply -f x\nif true; then\n",
    Makefile: "deploy:\n    kubectl apply -f x\n",
    "Taskfile.yml": "version: '3'\ntasks:\n  up:\n    cmds: [kubectl apply -f x\n",
  });
  const result = await check(dir, "--format", "json");
  const { findings, skipped } = JSON.parse(result.stdout);
  expect(findingsIn(result)).toContain("error missing-crd widget.yaml:2");
  expect([...findings, ...skipped].map(({ file }) => file)).toEqual(
    expect.arrayContaining(["broken/a.yaml", "broken.sh", "Makefile", "Taskfile.yml"]),
  );
});

test("--fix keeps CRLF line ends, and reports what is left", async () => {
  const lines = [
    "#!/bin/bash",
    "kubectl apply -f crd.yaml",
    "sleep 5",
    "kubectl apply -f widget.yaml",
    "kubectl apply -f c.yaml",
    "",
  ];
  const dir = tree({
    "up.sh": lines.join("\r\n"),
    "crd.yaml": manifest(crd()),
    "widget.yaml": manifest(widget()),
    "c.yaml": manifest(configMap("c")),
  });
  const result = await check(dir, "--fix", "--format", "json");
  expect([result.status, findingsIn(result)]).toEqual([0, []]);
  expect(result.stderr).toContain("fixed masked-failure at up.sh:");
  expect(readFileSync(join(dir, "up.sh"), "utf8").split("\r\n")).toEqual(
    lines
      .toSpliced(1, 0, "set -e")
      .with(3, "kubectl wait --for=condition=Established --timeout=60s crd/widgets.example.com"),
  );
});

test("a closed pipe keeps the verdict, and a full disk is an error", () => {
  const run = (redirect) =>
    spawnSync(
      "bash",
      ["-o", "pipefail", "-c", `"$0" "$1" check ${DEMO} --offline ${redirect}`, process.execPath, built("cli.js")],
      { encoding: "utf8" },
    );
  expect(run("| true")).toMatchObject({ status: 1, stderr: "" });
  expect(run("> /dev/full")).toMatchObject({ status: 2, stderr: expect.stringContaining("cannot write the output") });
});

test.each(["a tarball", "a git URL"])("installed from %s, it runs its main job", (from) => {
  const source = tree();
  for (const path of ["package.json", "action.yml", "docs"]) cpSync(path, join(source, path), { recursive: true });
  cpSync(built("."), join(source, "dist"), { recursive: true });
  const run = (program, args, cwd = source) =>
    execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
  run("git", ["init", "-q"]);
  run("git", ["add", "-A"]);
  run("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Release"]);
  const address = from === "a tarball" ? join(source, run("npm", ["pack", "--silent"])) : `git+file://${source}`;

  const prefix = tree();
  run(
    "npm",
    ["install", "--global", "--prefix", prefix, "--cache", tree(), "--offline", "--no-audit", address],
    prefix,
  );
  symlinkSync(join(process.cwd(), DEMO), join(prefix, "demo"));
  expect(run(join(prefix, "bin/deploylint"), ["check", "demo", "--offline", "--fail-on", "never"], prefix)).toContain(
    "error[missing-crd]",
  );
});

test("--fix leaves a file that was saved during the check", async () => {
  const text = "#!/bin/sh\nkubectl apply -k a\necho applied\n";
  const dir = tree({
    "up.sh": text,
    "a/kustomization.yaml": "resources: [c.yaml]\n",
    "a/c.yaml": manifest(configMap("c")),
  });
  const { path } = wrappedKustomize(`[ "$1" = build ] && echo "echo done" >> "${dir}/up.sh"`);
  const { stderr } = await cli(["check", dir, "--offline", "--no-cache", "--fix"], { env: { PATH: path } });
  expect(stderr).toContain("up.sh changed after it was checked");
  expect(readFileSync(join(dir, "up.sh"), "utf8")).toBe(`${text}echo done\n`);
});

import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const dist = resolve(import.meta.dirname, "../../dist");
const isOnPath = (program) => !spawnSync(program, ["--help"]).error;

/** Each builds the overlays two at a time. */
export function peerCases({ dir, overlays }, schemas) {
  const input = overlays.map(({ dir, flags }) => `${[...flags, JSON.stringify(dir)].join(" ")}\n`).join("");
  const pipeline = (name, tail, rest) => ({
    name,
    command: ["xargs", "-L1", "-P2", "sh", "-c", `kustomize build "$@" ${tail}`, "sh"],
    cwd: dir,
    input,
    mayFail: true,
    ...rest,
  });
  const kubeconform =
    '| kubeconform -strict -ignore-missing-schemas -schema-location "$SCHEMAS/{{.ResourceKind}}{{.KindSuffix}}.json"';
  return [
    schemas &&
      isOnPath("kubeconform") &&
      pipeline("kustomize | kubeconform", kubeconform, { isBaseline: true, env: { SCHEMAS: resolve(schemas) } }),
    isOnPath("kube-linter") && pipeline("kustomize | kube-linter", "| kube-linter lint -"),
    pipeline("kustomize alone, GOGC=400", ">/dev/null", { env: { GOGC: "400" } }),
  ].filter(Boolean);
}

export function ownCases({ dir, edited, annotate, rename, scratch }, all) {
  const env = { DEPLOYLINT_CACHE_DIR: join(scratch, "cache") };
  const cli = (name, args, rest) => ({
    name,
    command: [process.execPath, join(dist, "cli.js"), ...args, "--offline"],
    env,
    ...rest,
  });
  const main = [
    cli("check, no cache", ["check", dir, "--no-cache"]),
    cli("check, warm cache", ["check", dir], { warmUp: true }),
    edited && cli("check, warm, annotated", ["check", edited], { warmUp: true, before: annotate }),
    ...Object.entries(edited ? { annotated: annotate, renamed: rename } : {}).flatMap(([edit, before]) => [
      cli(`--base, no cache, ${edit}`, ["check", edited, "--base", "HEAD", "--no-cache"], { before }),
      cli(`--base, warm, ${edit}`, ["check", edited, "--base", "HEAD"], { before }),
    ]),
  ];
  if (!all) return main.filter(Boolean);
  const copy = join(scratch, "fixed");
  const freshCopy = () => {
    rmSync(copy, { recursive: true, force: true });
    execFileSync("cp", ["-R", edited ?? dir, copy]);
  };
  return [
    ...main,
    cli("plan, no cache", ["plan", dir, "--no-cache"]),
    edited && cli("diff, no cache, annotated", ["diff", edited, "--base", "HEAD", "--no-cache"], { before: annotate }),
    cli("check --fix, warm", ["check", copy, "--fix"], { before: freshCopy, warmUp: true }),
    ...["json", "sarif", "markdown", "github", "junit"].map((format) =>
      cli(`--format ${format}, warm`, ["check", dir, "--format", format]),
    ),
    actionCase(dir, scratch, env),
  ].filter(Boolean);
}

/** A scheduled run, which checks everything and calls no API. */
function actionCase(dir, scratch, env) {
  const files = {
    GITHUB_EVENT_PATH: "event.json",
    GITHUB_OUTPUT: "output",
    GITHUB_STEP_SUMMARY: "summary",
    GITHUB_STATE: "state",
  };
  const paths = Object.fromEntries(Object.entries(files).map(([name, file]) => [name, join(scratch, file)]));
  return {
    name: "the Action, warm",
    command: [process.execPath, join(dist, "action.js")],
    cwd: dir,
    before: () => {
      for (const [name, path] of Object.entries(paths)) writeFileSync(path, name === "GITHUB_EVENT_PATH" ? "{}" : "");
    },
    env: {
      ...env,
      ...paths,
      GITHUB_WORKSPACE: dir,
      GITHUB_EVENT_NAME: "schedule",
      GITHUB_REPOSITORY: "bench/bench",
      RUNNER_TEMP: scratch,
      INPUT_OFFLINE: "true",
    },
  };
}

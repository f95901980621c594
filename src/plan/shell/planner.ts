import type { Repo } from "../../repo/repo.ts";
import { type MappedText, type Span, startOf } from "../../repo/span.ts";
import { UNKNOWN } from "../../repo/unknown.ts";
import { clusterOf } from "../commands/contexts.ts";
import type { Entry, Plan } from "../plan.ts";
import { pinned } from "../splice.ts";
import { type Outcome, type Planner, type PlannerOptions, type Scope, SUCCESS } from "./api.ts";
import { runNode } from "./evaluate.ts";
import { execute } from "./execute.ts";
import { withoutFinalNewlines } from "./expand.ts";
import { changesCluster, lostFailuresOf } from "./failures.ts";
import { MAX_STEPS, MAX_WORK } from "./limits.ts";
import { findShell, shebangOf } from "./options.ts";
import { virtualPath } from "./paths.ts";
import { newShell, readScript, runProcess } from "./process.ts";
import type { Result, Shell } from "./shell.ts";
import { withoutStreams } from "./streams.ts";
import { addStep, createWorld, explore, isExhausted, rejoin, skip, type World } from "./world.ts";

const CAPTURE_WORK = 5000;
const BASH = { host: "inline", shell: ["bash"], name: "bash", args: [] } as const;

export function startPlan(repo: Repo, entry: Entry, { programs }: PlannerOptions): Planner {
  const world = createWorld(repo, { programs, run: runNode, execute, planner: () => planner });
  const { timeline, workspace } = world;
  const shellAt = (scope: Scope, span: Span): Shell => newShell(world, pinned("", span), scope, BASH);
  const planner: Planner = {
    repo,
    runText(text, scope, { host, shell, shellFlags, args = [] }) {
      if (!findShell(shell)) return SUCCESS;
      return outcomeOf(
        runProcess(world, text, scope, { host, shell, shellFlags, name: args[0] ?? "sh", args: args.slice(1) }),
      );
    },
    runScript: (path, scope, args) => runScriptFile(world, path, scope, args),
    runCommand: ([name = "", ...args], scope, span) =>
      outcomeOf(execute({ shell: shellAt(scope, span), name, args, span })),
    capture: (text, scope) => capture(world, pinned(text, entry.span), scope),
    sequence(parts) {
      const outcomes: Outcome[] = [];
      for (const part of parts) {
        if (outcomes.at(-1)?.status === "failure" || isExhausted(world)) break;
        outcomes.push(part());
      }
      return allOf(outcomes);
    },
    parallel(parts) {
      const { frontier } = timeline;
      const ends = Array.from(parts, (part) => {
        timeline.frontier = frontier;
        return { outcome: part(), frontier: timeline.frontier };
      });
      timeline.join([frontier, ...ends.map((end) => end.frontier)]);
      return allOf(ends.map(({ outcome }) => outcome));
    },
    fork(arms) {
      const ends = explore(world, arms.length === 1 ? [...arms, () => SUCCESS] : arms);
      if (ends.length > 0) rejoin(world, ends);
      const { failsWith, status } = allOf(ends.map(({ value }) => value));
      return {
        failsWith,
        status: status === "failure" && ends.some(({ value }) => value.status !== status) ? "unknown" : status,
      };
    },
    emit(action, scope, at) {
      const step = addStep(world, action, scope, { ...at, cluster: clusterOf(shellAt(scope, at.span)).cluster });
      return { status: "success", failsWith: changesCluster(step) ? [step] : [] };
    },
    skip: (span, reason) => skip(world, span, reason),
    written(path) {
      const text = workspace.written(path);
      return text && withoutStreams(text);
    },
    noteClone: (path) => workspace.record(path, { kind: "cloned" }),
    whyAbsent: (path) => workspace.whyAbsent(path),
    scriptsUsed: () => world.scripts,
    hasSteps: () => timeline.steps.some(({ kind }) => kind !== "sleep"),
    exhausted: () => isExhausted(world),
    finish: () => finish(world, entry),
  };
  return planner;
}

function outcomeOf({ status, risks }: Result): Outcome {
  return { status, failsWith: risks.flatMap(({ step }) => step ?? []) };
}

function allOf(outcomes: readonly Outcome[]): Outcome {
  const status = outcomes.some((outcome) => outcome.status === "failure") ? "failure" : "success";
  return { status, failsWith: outcomes.flatMap(({ failsWith }) => failsWith) };
}

function runScriptFile(world: World, path: string, scope: Scope, args: readonly string[] | undefined): Outcome {
  const absolute = path.startsWith("/") ? path : virtualPath(world.repo, path);
  const text = readScript(world, absolute, startOf(path));
  const shebang = text && shebangOf(text.text);
  if (!text || !findShell(shebang ?? ["sh"])) return SUCCESS;
  const facts = shebang || args ? {} : { program: undefined };
  const launch = { host: "script", shell: shebang ?? ["bash"], name: absolute, file: absolute, args, facts } as const;
  const outcome = outcomeOf(runProcess(world, text, scope, launch));
  if (outcome.status === "failure" && !args && /\b(kubectl|oc|helm)\b/.test(text.text)) {
    skip(
      world,
      startOf(path),
      "with its default settings this script stops with an error, so the steps after that are not read",
    );
  }
  return outcome;
}

/** Runs text for its output alone, in a world that is then thrown away. */
function capture(world: World, text: MappedText, scope: Scope): string {
  const scratch = createWorld(world.repo, { programs: {}, run: runNode, execute, planner: world.planner });
  Object.assign(scratch, {
    work: MAX_WORK - CAPTURE_WORK,
    nesting: world.nesting,
    temporaryFiles: world.temporaryFiles,
  });
  scratch.workspace.changes = world.workspace.changes;
  const stdout: string[] = [];
  const result = runProcess(scratch, text, scope, { ...BASH, stdout });
  world.temporaryFiles = scratch.temporaryFiles;
  world.work += (scratch.work - (MAX_WORK - CAPTURE_WORK)) / 10;
  const output = withoutFinalNewlines(withoutStreams(stdout.join("")));
  return scratch.skips.size > 0 || isExhausted(scratch) || (result.status === "unknown" && output === "")
    ? UNKNOWN
    : output;
}

function finish(world: World, entry: Entry): Plan {
  const { steps } = world.timeline;
  if (isExhausted(world)) {
    const reason = `${entry.name} passes the limit of ${MAX_STEPS} steps or ${MAX_WORK} commands, so the rest of it is not read`;
    world
      .planner()
      .emit(
        { kind: "unknown", reason },
        { cwd: UNKNOWN, env: new Map(), calls: [] },
        { span: entry.span, text: entry.name },
      );
  }
  return { entry, steps, skipped: [...world.skips.values()], lostFailures: lostFailuresOf(world) };
}

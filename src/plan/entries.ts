import { posix } from "node:path";
import { uniqueBy } from "../repo/collections.ts";
import { type Config, selector } from "../repo/config.ts";
import { skipFor } from "../repo/errors.ts";
import { listFiles } from "../repo/files.ts";
import type { Repo } from "../repo/repo.ts";
import { compareText, placeOf, type Skip, startOf } from "../repo/span.ts";
import { justReader } from "./just/reader.ts";
import { makeReader } from "./make/reader.ts";
import { type Entry, type Plan, stepsOf } from "./plan.ts";
import type { Candidate, Discovery, Reader, Session } from "./reader.ts";
import { CHANGES_CLUSTER, CLUSTER_TOOL, relevantInOrder, soundsLikeDeploy } from "./relevance.ts";
import { scriptReader } from "./scripts.ts";
import type { Program } from "./shell/api.ts";
import { virtualPath } from "./shell/paths.ts";
import { startPlan } from "./shell/planner.ts";
import { taskReader } from "./task/reader.ts";
import { workflowReader } from "./workflow/reader.ts";

const READERS: readonly Reader[] = [workflowReader, taskReader, justReader, makeReader, scriptReader];

/** A file with none of this cannot lead to a cluster, and is not parsed. */
const CALLS_OUT = /\b(?:g?make|MAKE|task|just|includes?|import|mod|source)\b|\.(?:ba)?sh\b|\.\//;

interface Planned {
  candidate: Candidate;
  plans: Plan[];
  /** The other entries that it runs. */
  visited: ReadonlySet<string>;
}

export interface Plans {
  plans: Plan[];
  skipped: Skip[];
}

/** The plans of the entries that nothing else runs, and of any other that has steps which none of those reaches. */
export function readPlans(repo: Repo, config: Config): Plans {
  const reading = readPlansInTurn(repo, config);
  for (;;) {
    const { done, value } = reading.next();
    if (done) return value;
  }
}

/** As `readPlans`, with a pause after each entry that yields its plans. A few of those may not be among the result. */
export function* readPlansInTurn(repo: Repo, config: Config): Generator<readonly Plan[], Plans> {
  const skipped: Skip[] = [];
  const discoveries = discoverAll(repo, config, skipped);
  const isSelected = entrySelector(config);
  const candidates = relevantInOrder(
    discoveries.flatMap((discovery) => discovery.candidates),
    discoveries.flatMap(({ definitions = [] }) => definitions),
  ).filter(({ entry }) => isSelected(entry.name));

  const called = new Set<string>();
  const planned = new Map<Candidate, Planned>();
  for (const candidate of candidates) {
    if (called.has(candidate.entry.name)) continue;
    const result = planCandidate(repo, config, candidate);
    planned.set(candidate, result);
    for (const name of result.visited) called.add(name);
    yield result.plans;
  }
  const roots = [...planned.values()].filter(({ candidate }) => !called.has(candidate.entry.name));
  const callees = candidates.filter(({ entry }) => called.has(entry.name));
  const plans = withUnreached(
    roots,
    callees,
    (candidate) => planned.get(candidate) ?? planCandidate(repo, config, candidate),
  );

  for (const plan of plans)
    if (!touchesCluster(plan))
      skipped.push(...plan.skipped, ...stepsOf(plan, "unknown").map(({ span, reason }) => ({ span, reason })));
  return {
    plans: plans.filter(touchesCluster).sort((a, b) => compareText(a.entry.name, b.entry.name)),
    skipped: uniqueBy(skipped, ({ span, reason }) => `${placeOf(span)} ${reason}`),
  };
}

/** Any entry, whether or not another runs it. Throws InputError if its file cannot be read. */
export function readEntry(repo: Repo, config: Config, typed: string): Plan | undefined {
  const name = typed.replace(/^\.\//, "");
  const ends = [...name.matchAll(/:|$/g)].map(({ index }) => index);
  const file = ends.map((end) => name.slice(0, end)).find((path) => repo.kindOf(path) === "file");
  const reader = file === undefined ? undefined : READERS.find((each) => each.owns(repo, file));
  if (file === undefined || !reader) return undefined;
  const { candidates, named } = discover(repo, config, reader, file);
  const starts = candidates.flatMap(startsOf);
  const start = starts.find(({ entry }) => entry.name === name) ?? named?.(name);
  return start && planStart(repo, config, start, new Set());
}

/** False for a file that no reader takes for an entry, whose coming or going matters only to a step that names it. */
export function mayBeEntry(path: string): boolean {
  return !/\.(?:ya?ml|json|md|go|txt)$/i.test(path) || /\.github\/|taskfile/i.test(path);
}

/** A pattern may name the entry, or its file. */
export function entrySelector({ entries = {} }: Config): (name: string) => boolean {
  const [included, allowed] = [selector({ include: entries.include }), selector({ exclude: entries.exclude })];
  return (name) => {
    const forms = [name, name.replace(/ \(.*/, ""), name.replace(/:.*/, "")];
    return forms.some((form) => included(form)) && forms.every((form) => allowed(form));
  };
}

function discoverAll(repo: Repo, config: Config, skipped: Skip[]): Discovery[] {
  const found = new Map<string, Discovery>();
  const failed = new Map<string, Skip>();
  for (const file of listFiles(repo).files) {
    let reader: Reader | undefined;
    try {
      reader = READERS.find((each) => each.owns(repo, file));
      const text = reader ? repo.text(file) : "";
      if (reader && (CLUSTER_TOOL.test(text) || CALLS_OUT.test(text)))
        found.set(file, discover(repo, config, reader, file));
    } catch (error) {
      const skip = skipFor(error);
      if (reader) failed.set(file, skip);
    }
  }
  for (const [file, { includes = [] }] of found) {
    for (const included of includes) if (included !== file) [found, failed].map((each) => each.delete(included));
  }
  skipped.push(...failed.values(), ...[...found.values()].flatMap((discovery) => discovery.skipped ?? []));
  return [...found.values()];
}

function discover(repo: Repo, config: Config, reader: Reader, file: string): Discovery {
  return reader.discover(
    file,
    openSession(repo, config, { name: file, tool: "script", span: startOf(file) }, new Set()),
  );
}

function openSession(repo: Repo, config: Config, entry: Entry, visited: Set<string>): Session {
  const visit = (name: string): void => void visited.add(name);
  const programs = READERS.flatMap((reader) => Object.entries(reader.programs ?? {})).map(
    ([name, run]): [string, Program] => [name, (invocation) => run(invocation, visit)],
  );
  const cwd = virtualPath(repo, posix.dirname(entry.name.replace(/:.*/s, "")));
  return {
    planner: startPlan(repo, entry, { programs: Object.fromEntries(programs) }),
    scope: { cwd, env: new Map(Object.entries(config.variables ?? {})), calls: [] },
    visit,
  };
}

type Start = Pick<Candidate, "entry" | "start">;

function startsOf(candidate: Candidate): Start[] {
  const { entry, variants = [] } = candidate;
  return [candidate, ...variants.map(({ name, start }) => ({ entry: { ...entry, name }, start }))];
}

function planStart(repo: Repo, config: Config, { entry, start }: Start, visited: Set<string>): Plan {
  const session = openSession(repo, config, entry, visited);
  start(session);
  for (const script of session.planner.scriptsUsed()) visited.add(script);
  return session.planner.finish();
}

function planCandidate(repo: Repo, config: Config, candidate: Candidate): Planned {
  const visited = new Set<string>();
  const plans = startsOf(candidate).map((start) => planStart(repo, config, start, visited));
  visited.delete(candidate.entry.name);
  const outline = ({ steps }: Plan): string => steps.map(({ span, text }) => `${placeOf(span)} ${text}`).join("\n");
  return { candidate, visited, plans: plans.length > 1 ? uniqueBy(plans, outline) : plans };
}

/** A callee is planned on its own only if it has a line that looks like a step and that no plan so far reaches. */
function withUnreached(
  roots: readonly Planned[],
  callees: readonly Candidate[],
  planAlone: (callee: Candidate) => Planned,
): Plan[] {
  const plans: Plan[] = [];
  const reached = new Set<string>();
  const keep = (plan: Plan): void => {
    plans.push(plan);
    for (const { span } of plan.steps) {
      for (let line = span.line; line <= (span.end?.line ?? span.line); line++) reached.add(`${span.file}:${line}`);
    }
  };
  for (const root of roots) root.plans.forEach(keep);

  const tried = new Set<string>();
  for (const callee of callees) {
    if (tried.has(callee.entry.name) || stepLines(callee).every((place) => reached.has(place))) continue;
    const alone = planAlone(callee);
    const adding = alone.plans.filter(({ steps }) =>
      steps.some(({ span, kind }) => !IDLE.has(kind) && !reached.has(placeOf(span))),
    );
    adding.forEach(keep);
    if (adding.length === 0) for (const name of alone.visited) tried.add(name);
  }
  return plans;
}

function stepLines({ commands }: Candidate): string[] {
  return commands.flatMap((command) =>
    Array.from(command.text.matchAll(CHANGES_CLUSTER), ({ 0: line, index }) => {
      const last = index + line.length;
      return placeOf(command.spanAt(last - 1, last));
    }),
  );
}

const IDLE = new Set(["sleep", "wait"]);

/** A build or test target may also run what cannot be read, but that alone does not make it a way to deploy. */
function touchesCluster({ steps, lostFailures }: Plan): boolean {
  if (lostFailures?.length) return true;
  return steps.some(({ kind, text }) => (kind === "unknown" ? soundsLikeDeploy(text) : !IDLE.has(kind)));
}

import { remember } from "../../repo/collections.ts";
import type { Repo } from "../../repo/repo.ts";
import { type MappedText, type Span, startOf } from "../../repo/span.ts";
import { isKnown, UNKNOWN } from "../../repo/unknown.ts";
import { MAX_EXPANSIONS_IN_ALL } from "../limits.ts";
import type { Planner, Scope } from "../shell/api.ts";
import { resolvePath } from "../shell/paths.ts";
import { pinned } from "../splice.ts";
import { wildcard } from "../wildcard.ts";
import { type Arguments, toMakeflags } from "./arguments.ts";
import { describe, type Surroundings } from "./expand.ts";
import { type Database, emptyDatabase, type Loading, loadFile, runStatements } from "./load.ts";
import { parseAssignment, parseMakefile } from "./parse.ts";
import { eachWord, words } from "./text-functions.ts";
import { type Given, type Layer, layerOver, plain, type Variable } from "./variables.ts";

/** One run of make, with its files read. */
export interface Process {
  planner: Planner;
  scope: Scope;
  args: Arguments;
  database: Database;
  make: Surroundings;
  /** Over the database's globals, for what a recipe sets with `$(eval)`. */
  globals: Layer;
  /** The variables that recipes export with `$(eval)`. */
  exported: ReadonlyMap<string, boolean>;
}

export interface MakefileName {
  file: string;
  /** As Make is given it. */
  name: string;
}

const BUILT_IN = new Map(
  Object.entries({
    MAKE: "make",
    SHELL: "/bin/sh",
    RM: "rm -f",
    CC: "cc",
    MAKE_VERSION: UNKNOWN,
    ".FEATURES": UNKNOWN,
  }),
);

/** What differs between two processes that read the same files in the same folder. */
interface Start {
  given: Given;
  /** What the nth `$(shell)` prints. It may read the environment and files that steps wrote, or make a new name. */
  shell(command: string, nth: number): string;
}

/** A database holds for every process that answers the questions of its reading alike. */
interface Reading {
  database: Database;
  asked: Map<string, { ask(start: Start): string; answer: string }>;
}

const readings = new WeakMap<Repo, Map<string, Reading[]>>();
const budgets = new WeakMap<Repo, Surroundings["budget"]>();
const READINGS_KEPT = 32;

/** Throws InputError. */
export function startProcess(planner: Planner, scope: Scope, args: Arguments, files: readonly MakefileName[]): Process {
  const given = givenTo(scope, args, startOf(files[0]?.file ?? ""));
  const shell = (command: string): string => planner.capture(command, scope).replaceAll("\n", " ");
  const printed = new Map<string, string>();
  const start: Start = { given, shell: (command, nth) => remember(printed, `${nth} ${command}`, () => shell(command)) };
  const known = remember(readings, planner.repo, () => new Map<string, Reading[]>());
  const earlier = remember(known, JSON.stringify([scope.cwd, files]), () => []);
  let reading = earlier.find(({ asked }) => [...asked.values()].every(({ ask, answer }) => ask(start) === answer));
  if (!reading) {
    reading = read(planner, scope, start, files);
    earlier.unshift(reading);
    earlier.splice(READINGS_KEPT);
  }
  const { database } = reading;
  const late: Database = { ...emptyDatabase(), globals: layerOver(database.globals), unread: [...database.unread] };
  const { make } = loadingInto(late, planner, scope, { given, shell });
  return { planner, scope, args, database, make, globals: late.globals, exported: late.exported };
}

function goalsIn(given: Given): string {
  return describe("value", given("MAKECMDGOALS"));
}

function summary(variable: Variable | undefined): string {
  return variable ? `${variable.origin} ${describe("value", variable)}` : "";
}

function read(planner: Planner, scope: Scope, start: Start, files: readonly MakefileName[]): Reading {
  const reading: Reading = { database: emptyDatabase(), asked: new Map() };
  const note = (question: string, ask: (start: Start) => string): string =>
    remember(reading.asked, question, () => ({ ask, answer: ask(start) })).answer;
  const noteVariable = (name: string): string => note(`variable ${name}`, ({ given }) => summary(given(name)));
  const loading = loadingInto(reading.database, planner, scope, {
    given(name) {
      noteVariable(name);
      return start.given(name);
    },
    shell(command, nth) {
      const output = start.shell(command, nth);
      if (isKnown(output)) return note(`shell ${nth}`, ({ shell }) => shell(command, nth));
      // What is unknown misleads nobody, so a long version script is not run again unless a variable that it names is set.
      for (const [, name = ""] of command.matchAll(/\$\{?(\w+)/g)) noteVariable(name);
      return output;
    },
  });
  loading.make.askGoals = (question, ask) => note(`goals ${question}`, ({ given }) => ask(goalsIn(given)));
  for (const { file, name } of files) loadFile(loading, file, name);
  return reading;
}

function givenTo({ env, cwd }: Scope, args: Arguments, span: Span): Given {
  const overrides = new Map<string, Variable>();
  for (const word of args.variables) {
    const assignment = parseAssignment(pinned(word, span));
    const value = assignment?.value.text ?? "";
    // Left as plain text where it can be, so that it maps to the place of use.
    const part = value.includes("$") ? (assignment?.value as MappedText) : value;
    if (assignment) overrides.set(assignment.name.text, { origin: "command line", simple: false, parts: [part] });
  }
  const own = new Map([
    ["CURDIR", cwd],
    ["PWD", env.get("PWD") ?? cwd],
    ["MAKECMDGOALS", args.goals.join(" ")],
    ["MAKEFLAGS", toMakeflags(args)],
    ["MAKELEVEL", env.get("MAKELEVEL") ?? "0"],
  ]);
  return (name) => {
    const inherited = own.has(name) || name === "SHELL" ? undefined : env.get(name);
    if (overrides.has(name)) return overrides.get(name);
    if (inherited !== undefined) return plain(inherited, args.flags.has("e") ? "command line" : "environment");
    const builtIn = own.get(name) ?? BUILT_IN.get(name);
    return builtIn === undefined ? undefined : plain(builtIn, "default");
  };
}

function loadingInto(database: Database, planner: Planner, scope: Scope, { given, shell }: Start): Loading {
  let shells = 0;
  const make: Surroundings = {
    given,
    askGoals: (_, ask) => ask(goalsIn(given)),
    counts: { expansions: 0, depth: 0, unset: 0 },
    budget: remember(budgets, planner.repo, () => ({ left: MAX_EXPANSIONS_IN_ALL })),
    incomplete: () => database.unread.length > 0,
    evaluate(text, layer) {
      const { recipe } = loading;
      runStatements(parseMakefile(text), loading, layer);
      loading.recipe = recipe;
    },
    outside: (name, argument) =>
      name === "shell" ? shell(argument, shells++) : lookOutside(name, argument, planner, scope),
  };
  const loading: Loading = { repo: planner.repo, cwd: scope.cwd, make, database, target: database.globals, guard: [] };
  return loading;
}

function lookOutside(name: string, argument: string, planner: Planner, scope: Scope): string {
  if (name === "abspath" || name === "realpath") return eachWord(argument, (word) => resolvePath(scope.cwd, word));
  if (name === "wildcard")
    return words(argument)
      .flatMap((word) => wildcard(planner.repo, scope.cwd, word) ?? UNKNOWN)
      .join(" ");
  return name === "file" && argument.startsWith(">") ? "" : UNKNOWN;
}

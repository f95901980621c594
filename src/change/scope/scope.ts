import { posix } from "node:path";
import type { Plan } from "../../plan/plan.ts";
import type { BundleSource } from "../../render/bundle.ts";
import { CONFIG_FILES } from "../../repo/config.ts";
import { listFiles } from "../../repo/files.ts";
import { textOrNothing } from "../../repo/repo.ts";
import type { Finding } from "../../rules/rule.ts";
import { pathOf } from "../bundles.ts";
import type { ComparedBundle } from "../objects/summarise.ts";
import { type PlanPair, plansOf, sourcesOf } from "../plans.ts";
import type { Side, Sides } from "../sides.ts";
import {
  aroundPatches,
  edits,
  manages,
  sharersOfComponents,
  withCounterparts,
  writersOfConfig,
} from "./across-plans.ts";
import { askersOfCatalog } from "./catalog.ts";
import { handlesOf } from "./local.ts";
import { isRoutine, reachesFar } from "./reach.ts";
import { mayHold, usesFile } from "./reading.ts";

/** The plans that a change can affect. Any other has the same findings on both sides. */
export interface Scope {
  whole: ReadonlySet<PlanPair>;
  /** Of these only the steps and the touched bundles need a look: if those show no difference, the rest has none. */
  inPart: ReadonlySet<PlanPair>;
}

export function scopeOf(sides: Sides, pairs: readonly PlanPair[], compared: readonly ComparedBundle[]): Scope {
  if (affectsEverything(sides)) return { whole: new Set(pairs), inPart: new Set() };
  const touched = pairs.filter((pair) => pair.isEdited || usesFile(sides, pair, sides.differs));
  const farReaching = new Set<string | undefined>(compared.filter(reachesFar).map(({ path }) => path));
  const handles = [...new Set(compared.flatMap(({ differences }) => differences.flatMap(handlesOf)))];
  const mayRefer = mayHold(sides, (text) => handles.some((handle) => text.includes(handle)), {
    counts: (source) => !sides.isTouched(source),
  });
  const isRoutineChange = compared.every(isRoutine);
  const whole = [
    ...touched.filter(
      (pair) =>
        pair.isEdited ||
        (manages(pair) && !isRoutineChange) ||
        plansOf(pair).some((plan) => sourcesOf(plan).some((source) => farReaching.has(pathOf(source)))) ||
        usesFile(sides, pair, (path) => sides.differs(path) && hasSuppressions(sides, path)) ||
        (handles.length > 0 && mayRefer(pair)),
    ),
    ...askersOfCatalog(sides, pairs),
    ...aroundPatches(sides, pairs, compared),
    ...sharersOfComponents(sides, pairs, compared),
    ...writersOfConfig(sides, pairs, compared.filter(reachesFar)),
  ];
  const all = withCounterparts(whole, pairs);
  const inPart = touched.some(manages) ? [...touched, ...pairs.filter(edits)] : touched;
  return { whole: all, inPart: new Set(inPart.filter((pair) => !all.has(pair))) };
}

const WEIGHED_ACROSS_PLANS = ["hashed-name-mismatch", "apply-too-large"];

/** Adds the plans that may repeat these findings. Such a plan decides whether one is really new, or really gone. */
export function widened(sides: Sides, pairs: readonly PlanPair[], scope: Scope, findings: readonly Finding[]): Scope {
  const files = new Set(findings.map(({ span }) => span.file));
  // The key of a finding that other plans weigh in on ends in the API group or the name that it is about.
  const subjects = findings.flatMap(({ once, rule, key }) =>
    once || WEIGHED_ACROSS_PLANS.includes(rule) ? [key.replace(/.*[/ ]/s, "")] : [],
  );
  const holdsSubject = mayHold(sides, (text) => subjects.some((subject) => text.includes(subject)));
  const witnesses = pairs.filter(
    (pair) => usesFile(sides, pair, (path) => files.has(path)) || (subjects.length > 0 && holdsSubject(pair)),
  );
  return { whole: withCounterparts([...scope.whole, ...scope.inPart, ...witnesses], pairs), inPart: new Set() };
}

/** One side's plans in the scope. */
export function plansIn(sides: Sides, side: Side, pairs: readonly PlanPair[], { whole, inPart }: Scope): Plan[] {
  return pairs.flatMap((pair) => {
    const plan = pair[side];
    if (plan && inPart.has(pair)) return [withOnly(plan, sides.isTouched)];
    return plan && whole.has(pair) ? [plan] : [];
  });
}

function withOnly(plan: Plan, keep: (source: BundleSource) => boolean): Plan {
  return {
    ...plan,
    steps: plan.steps.map((step) => (step.kind === "apply" ? { ...step, sources: step.sources.filter(keep) } : step)),
  };
}

function affectsEverything({ base, head, changed, differs }: Sides): boolean {
  if (CONFIG_FILES.some(differs) && JSON.stringify(base.config) !== JSON.stringify(head.config)) return true;
  if (![...changed].some((path) => posix.basename(path) === ".gitignore")) return false;
  // What is ignored decides which files the Catalog reads.
  const [before, after] = [base, head].map(({ repo }) => listFiles(repo).files.filter((path) => !changed.has(path)));
  return String(before) !== String(after);
}

export function hasSuppressions({ base, head }: Sides, path: string): boolean {
  return [base, head].some(({ repo }) => textOrNothing(repo, path).includes("deploylint-ignore"));
}

import type { Plan } from "../../plan/plan.ts";
import type { BundleSource } from "../../render/bundle.ts";
import { remember } from "../../repo/collections.ts";
import { textOrNothing } from "../../repo/repo.ts";
import { outlineOf, type PlanPair, sourcesOf } from "../plans.ts";
import type { Side, Sides } from "../sides.ts";

const SIDES: readonly Side[] = ["head", "base"];

/** Whether a plan's steps are written in, or its bundles are built from, a file that passes the test. */
export function usesFile(sides: Sides, pair: PlanPair, test: (path: string) => boolean): boolean {
  return somePlan(
    pair,
    (plan, side) =>
      [...outlineOf(plan).files].some(test) ||
      sourcesOf(plan).some((source) => [...sides[side].renderer.inputsOf(source)].some(test)),
  );
}

const FETCHES = /^helmCharts:|^ *- +["']?(?:\w+:\/\/|git@|github\.com\/)/m;

interface Search {
  /** Which sources to look at. */
  counts?: (source: BundleSource) => boolean;
  /** Whether a chart is taken to hold it. */
  chartsMay?: boolean;
}

/**
 * Finds the plans whose steps or objects may hold some text, without rendering them: kustomize writes nothing that is
 * not in its inputs. A chart or a remote base may hold anything.
 */
export function mayHold(
  sides: Sides,
  test: (text: string) => boolean,
  { counts = () => true, chartsMay = true }: Search = {},
): (pair: PlanPair) => boolean {
  const verdicts = { base: new Map<string, boolean>(), head: new Map<string, boolean>() };
  const fileHolds = (side: Side, path: string): boolean =>
    remember(verdicts[side], path, () => {
      const text = textOrNothing(sides[side].repo, path);
      const mayFetch = /(?:^|\/)kustomization[^/]*$/i.test(path) && !sides.head.options.offline && FETCHES.test(text);
      return mayFetch || (chartsMay && path.endsWith("Chart.yaml")) || test(text);
    });
  const sourceHolds = (side: Side, source: BundleSource): boolean =>
    [...sides[side].renderer.inputsOf(source)].some((path) => fileHolds(sides.differs(path) ? side : "head", path));
  return (pair) =>
    somePlan(
      pair,
      (plan, side) =>
        test(outlineOf(plan).text) || sourcesOf(plan).some((source) => counts(source) && sourceHolds(side, source)),
    );
}

function somePlan(pair: PlanPair, test: (plan: Plan, side: Side) => boolean): boolean {
  return SIDES.some((side) => pair[side] !== undefined && test(pair[side], side));
}

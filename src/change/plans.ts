import type { Survey } from "../check/survey.ts";
import { type Plan, stepsOf } from "../plan/plan.ts";
import type { BundleSource } from "../render/bundle.ts";
import { remember } from "../repo/collections.ts";
import { at, stringAt } from "../repo/data.ts";
import { pairByKeys } from "./pairing.ts";
import type { Side } from "./sides.ts";

/** One entry on both sides of a change. A side that does not have it is absent. */
export interface PlanPair extends Partial<Record<Side, Plan>> {
  /** Its steps differ, line numbers aside. */
  isEdited: boolean;
}

export interface Surveys extends Record<Side, Survey> {
  pairs: PlanPair[];
  /** They leave out steps that cannot matter to a routine change. */
  isPartial: boolean;
}

export function paired(base: Survey, head: Survey, isPartial: boolean): Surveys {
  const { pairs, removed, added } = pairByKeys(base.plans, head.plans, ({ entry }) => `${entry.tool} ${entry.name}`);
  return {
    base,
    head,
    isPartial,
    pairs: [
      ...pairs.map(([base, head]) => ({ base, head, isEdited: outlineOf(base).text !== outlineOf(head).text })),
      ...removed.map((base) => ({ base, isEdited: true })),
      ...added.map((head) => ({ head, isEdited: true })),
    ],
  };
}

export function plansOf({ base, head }: PlanPair): Plan[] {
  return [head, base].filter((plan) => plan !== undefined);
}

export function sourcesOf(plan: Plan): BundleSource[] {
  return stepsOf(plan, "apply").flatMap(({ sources }) => sources);
}

interface Outline {
  /** Equal for values that differ only in lines and columns. */
  text: string;
  /** The files that its spans lie in. */
  files: ReadonlySet<string>;
}

const outlines = new WeakMap<object, Outline>();

export function outlineOf(value: Plan | BundleSource): Outline {
  return remember(outlines, value, () => {
    const files = new Set<string>();
    const text = JSON.stringify(value, function (this: unknown, key, child: unknown) {
      // A controller's own object is part of the bundle that holds it, and is compared there.
      if (key === "control" && at(this, "kind") === "apply") return undefined;
      if (typeof at(child, "line") !== "number" || typeof at(child, "column") !== "number") return child;
      const file = stringAt(child, "file");
      if (file) files.add(file);
      return file;
    });
    return { text, files };
  });
}

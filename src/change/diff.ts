import type { Report } from "../check/report.ts";
import { uniqueBy } from "../repo/collections.ts";
import { compareText, placeOf, type Skip } from "../repo/span.ts";
import { compareBundles } from "./bundles.ts";
import type { Change } from "./change.ts";
import { type ComparedBundle, summarise } from "./objects/summarise.ts";
import { type PlanPair, plansOf, type Surveys } from "./plans.ts";
import { isRoutine } from "./scope/reach.ts";
import { type ChangeOptions, type Sides, withSides } from "./sides.ts";
import { withSurveys } from "./surveys.ts";

/** What changes in the rendered objects. No rule is run. */
export type Diff = Omit<Change, "fixed"> & Pick<Report, "skipped">;

export function diff(options: ChangeOptions): Promise<Diff> {
  return withSides(options, (sides) => withSurveys(sides, (surveys) => compare(sides, surveys)));
}

async function compare(sides: Sides, { pairs, isPartial }: Surveys): Promise<Diff | undefined> {
  const compared = await compareBundles(sides, pairs);
  if (isPartial && !compared.every(isRoutine)) return undefined;
  const skipped = uniqueBy(
    [...sides.skipped, ...compared.flatMap(notCompared)],
    ({ span, reason }) => `${placeOf(span)} ${reason}`,
  );
  return { base: sides.commit, entries: editedEntries(pairs), ...summarise(compared), skipped };
}

export function editedEntries(pairs: readonly PlanPair[]): string[] {
  const entries = pairs.filter(({ isEdited }) => isEdited).flatMap((pair) => plansOf(pair).map(({ entry }) => entry));
  return [...new Set(entries.filter(({ tool }) => tool !== "implied").map(({ name }) => name))].sort(compareText);
}

function notCompared({ path, base, head }: ComparedBundle): Skip[] {
  const failure = head?.failure ?? base?.failure;
  if (!failure) return (head?.gaps ?? []).map(({ span, reason }) => ({ span, reason }));
  const where = head?.failure ? "" : " in the base";
  return [{ span: failure.span, reason: `${path} is not compared, as it does not build${where}: ${failure.message}` }];
}

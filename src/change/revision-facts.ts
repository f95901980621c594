import { isDeepStrictEqual } from "node:util";
import { refKey } from "../kube/object.ts";
import type { Plan } from "../plan/plan.ts";
import type { Bundle } from "../render/bundle.ts";
import type { Placed, Run } from "../replay/facts.ts";
import { replay } from "../replay/replay.ts";
import { groupBy } from "../repo/collections.ts";
import { revisionRules } from "../rules/revision/index.ts";
import type { RevisedRun } from "../rules/revision/revision.ts";
import type { Finding } from "../rules/rule.ts";
import type { ComparedBundle } from "./objects/summarise.ts";
import { pairByKeys } from "./pairing.ts";
import type { Side, Sides } from "./sides.ts";

/** Runs the rules that compare what a plan applies now with what it applied in the base. */
export async function judgeRevision(
  sides: Sides,
  compared: readonly ComparedBundle[],
  plansOn: (side: Side) => readonly Plan[],
): Promise<Finding[]> {
  const changed = new Set(
    compared
      .filter(({ differences }) => differences.length > 0)
      .flatMap(({ base, head }) => [...(base?.manifests ?? []), ...(head?.manifests ?? [])]),
  );
  if (changed.size === 0) return [];
  const [head, base] = await Promise.all([replay(sides.head, plansOn("head")), replay(sides.base, plansOn("base"))]);
  const formerPaths = new Map(compared.map((bundle) => [bundle.head?.path, bundle.base?.path]));
  const inBundles = (runs: readonly Run[]): Placed[] =>
    runs.flatMap(({ placed }) => placed.filter(({ manifest }) => changed.has(manifest)));
  const baseRuns = groupBy(base.runs, runKey);
  const byPath = groupBy(inBundles(base.runs), ({ bundle }) => bundle.path);
  const formerPath = ({ path }: Bundle): string | undefined => formerPaths.get(path) ?? path;

  return head.runs.flatMap((run) => {
    const placed = inBundles([run]);
    const sameRun = baseRuns.get(runKey(run));
    // An entry that is new, or has moved, still meets what its bundles were.
    const paths = new Set(placed.map(({ bundle }) => formerPath(bundle)));
    const former = sameRun ? inBundles(sameRun) : [...paths].flatMap((path) => byPath.get(path) ?? []);
    const revised = { run, ...editsBetween(former, placed) };
    return revisionRules.flatMap((rule) =>
      Array.from(rule.check(revised), (finding) => ({ rule: rule.name, ...finding })),
    );
  });
}

function runKey({ plan, steps }: Run): string {
  return `${plan.entry.name} ${steps[0]?.cluster}`;
}

function editsBetween(base: readonly Placed[], head: readonly Placed[]): Omit<RevisedRun, "run"> {
  const { pairs, added } = pairByKeys(
    base,
    head,
    ({ bundle, ref }) => `${bundle.path} ${refKey(ref)}`,
    // An object may move to another bundle of the same plan.
    ({ ref }) => refKey(ref),
  );
  const edits = pairs
    .filter(([before, after]) => !isDeepStrictEqual(before.object, after.object))
    .map(([before, after]) => ({ before, after }));
  return { edits, added: new Set(added) };
}

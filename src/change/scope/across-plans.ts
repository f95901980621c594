import { nameOf, refOf } from "../../kube/object.ts";
import { type Plan, stepsOf } from "../../plan/plan.ts";
import { mayRename } from "../../render/kustomize/kustomization.ts";
import { isConfig } from "../../replay/config-uses.ts";
import { textOrNothing } from "../../repo/repo.ts";
import type { ObjectDifference } from "../objects/bundle-diff.ts";
import type { ComparedBundle } from "../objects/summarise.ts";
import { inOnlyOne } from "../pairing.ts";
import { type PlanPair, plansOf } from "../plans.ts";
import type { Side, Sides } from "../sides.ts";
import { mayHold, usesFile } from "./reading.ts";

// The rules that look from one plan into another. A new one needs a function here.

/** A step that writes config on a running cluster is compared with what every overlay builds under that name. */
export function writersOfConfig(
  sides: Sides,
  pairs: readonly PlanPair[],
  bundles: readonly ComparedBundle[],
): PlanPair[] {
  const names = bundles
    .flatMap(({ base, head }) => [...(base?.manifests ?? []), ...(head?.manifests ?? [])])
    .filter(({ object }) => isConfig(refOf(object)))
    .map(({ object, generator }) => generator?.name ?? nameOf(object));
  const distinct = [...new Set(names)];
  const mayWrite = mayHold(sides, (text) => distinct.some((name) => text.includes(name)));
  const writes = (pair: PlanPair): boolean =>
    mayWrite({ ...pair, base: onRunningClusters(pair.base), head: onRunningClusters(pair.head) });
  return names.length > 0 ? pairs.filter(writes) : [];
}

/** A patch on a running cluster is judged against the object as every other plan applies it. */
export function aroundPatches(
  sides: Sides,
  pairs: readonly PlanPair[],
  bundles: readonly ComparedBundle[],
): PlanPair[] {
  const differing = new Set(bundles.flatMap(({ differences }) => differences.flatMap(namesIn)));
  const patchedBy = (pair: PlanPair): string[] =>
    plansOf(pair)
      .flatMap((plan) => onRunningClusters(plan) ?? [])
      .flatMap((plan) => stepsOf(plan, "edit").flatMap(({ patch, targets }) => (patch ? targets : [])))
      .flatMap(({ name }) => (name && (pair.isEdited || differing.has(name)) ? name : []));
  const patchers = pairs.filter((pair) => patchedBy(pair).length > 0);
  const names = [...new Set(patchers.flatMap(patchedBy))];
  const mayDefine = mayHold(sides, (text) => mayRename(text) || names.some((name) => text.includes(name)));
  return patchers.length > 0 ? [...patchers, ...pairs.filter(mayDefine)] : [];
}

function namesIn({ before, after }: ObjectDifference): string[] {
  return [before, after].flatMap((manifest) => (manifest ? nameOf(manifest.object) : []));
}

/** The plan's steps on the clusters that it does not create. */
function onRunningClusters(plan: Plan | undefined): Plan | undefined {
  if (!plan || plan.entry.tool === "implied") return undefined;
  const created = new Set(stepsOf(plan, "create-cluster").map(({ cluster }) => cluster));
  return { ...plan, steps: plan.steps.filter(({ cluster }) => !created.has(cluster)), lostFailures: [] };
}

/** An override in a Component is idle only if it is so in every bundle, so one that leaves or joins affects the rest. */
export function sharersOfComponents(
  sides: Sides,
  pairs: readonly PlanPair[],
  bundles: readonly ComparedBundle[],
): PlanPair[] {
  const componentsOf = (bundle: ComparedBundle, side: Side): string[] =>
    [...(bundle[side] && !bundle[side].failure ? sides[side].renderer.inputsOf(bundle[side].source) : [])].filter(
      (path) =>
        /kustomization[^/]*$/i.test(path) && /^kind: *["']?Component/m.test(textOrNothing(sides[side].repo, path)),
    );
  const files = new Set(
    bundles.flatMap((bundle) => inOnlyOne(componentsOf(bundle, "base"), componentsOf(bundle, "head"))),
  );
  return files.size > 0 ? pairs.filter((pair) => usesFile(sides, pair, (path) => files.has(path))) : [];
}

/** A script's edits are judged against other scripts' edits and what controllers manage, so each brings in the rest. */
export function withCounterparts(chosen: readonly PlanPair[], pairs: readonly PlanPair[]): Set<PlanPair> {
  const editors = chosen.some((pair) => manages(pair) || edits(pair)) ? pairs.filter(edits) : [];
  const managers = [...chosen, ...editors].some(edits) ? pairs.filter(manages) : [];
  return new Set([...chosen, ...editors, ...managers]);
}

export function edits(pair: PlanPair): boolean {
  return plansOf(pair).some((plan) => stepsOf(plan, "edit").some(({ verb }) => verb !== "restart"));
}

export function manages(pair: PlanPair): boolean {
  return plansOf(pair).some((plan) => stepsOf(plan, "apply").some(({ owner, applier }) => owner || applier === "cvo"));
}

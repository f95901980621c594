import { isBuiltinGroup } from "../kube/builtin.ts";
import { isOpenShiftGroup, isToolGroup, providedBy } from "../kube/platform.ts";
import { isNamedLike, supplierTable } from "../kube/suppliers/match.ts";
import { coversGroup } from "../kube/suppliers/supplier.ts";
import { podTemplateOf } from "../kube/workload.ts";
import type { Step } from "../plan/plan.ts";
import { remember } from "../repo/collections.ts";
import { stringsAt } from "../repo/data.ts";
import { isLiteral, UNKNOWN } from "../repo/unknown.ts";
import type { BlindSpot, Placed, PlacedCrd, Run, Setting } from "./facts.ts";
import { controllersThatCan } from "./permissions.ts";
import { mayBeLeftOut } from "./presence.ts";
import { blindSpotsBy, installs, type Timing, timingOf } from "./timing.ts";

/** Where a custom resource gets its CRD. One answer serves missing-crd, crd-version, apply-order and the sleep rule. */
export type CrdSupply =
  | { state: "placed"; crds: readonly [PlacedCrd, ...PlacedCrd[]]; alsoUnseen: boolean }
  /** A known chart or URL, or a step that is bounded to groups that include this one. */
  | { state: "supplier"; spot: BlindSpot }
  /** The configuration, the platform or a running controller provides it. */
  | { state: "assumed" }
  | { state: "unknown"; spot: BlindSpot }
  | {
      state: "late";
      timing: Exclude<Timing, "in-time" | "never">;
      provider: PlacedCrd | BlindSpot;
      doubts: readonly Doubt[];
    }
  | { state: "absent"; doubts: readonly Doubt[] };

/** Something earlier that is only bounded, not seen, and that is not expected to supply the group. */
export type Doubt = BlindSpot | Placed;

export function customResourcesOf(run: Run): Placed[] {
  return run.placed.filter(
    ({ ref: { group, kind }, bundle }) =>
      group.includes(".") &&
      !isBuiltinGroup(group) &&
      !isToolGroup(group) &&
      isLiteral(group + kind) &&
      !mayBeLeftOut({ bundle }),
  );
}

const known = new WeakMap<Run, Map<string, CrdSupply>>();

export function crdSupplyOf(setting: Setting, run: Run, user: Placed): CrdSupply {
  const { step, stage, ref } = user;
  const hasCrdInStep = run.crdsFor(ref.group, ref.kind).some((crd) => crd.step === step);
  const key = `${step.id} ${stage} ${ref.group}/${ref.kind} ${hasCrdInStep ? user.position : ""}`;
  return remember(
    remember(known, run, () => new Map<string, CrdSupply>()),
    key,
    () => findSupply(setting, run, user),
  );
}

function findSupply(setting: Setting, run: Run, user: Placed): CrdSupply {
  const { group, kind } = user.ref;
  const timed = run.crdsFor(group, kind).map((crd) => ({ crd, timing: timingOf(run, crd, user, true) }));
  const spots = blindSpotsBy(run, user.step).filter((spot) => !isOtherCrd(spot, user));
  // Argo CD dry-runs the whole Application before any of its objects can have an operator installed.
  const isAfterDryRun = ({ step, byController }: BlindSpot): boolean =>
    byController === true && step === user.step && user.step.applier === "argocd";
  const isInTime = (spot: BlindSpot): boolean => run.order(spot.step, user.step) !== "parallel";
  const [first, ...others] = timed.filter(({ timing }) => timing === "in-time").map(({ crd }) => crd);
  if (first)
    return {
      state: "placed",
      crds: [first, ...others],
      alsoUnseen: spots.some((spot) => !spot.groups || installs(spot, group)),
    };

  const supplier = spots.findLast((spot) => installs(spot, group) && isInTime(spot) && !isAfterDryRun(spot));
  if (supplier) return { state: "supplier", spot: supplier };
  if (isAssumed(setting, run, user) || isOptionalExtra(setting, run, user) || isAwaitedFromWorkload(run, user))
    return { state: "assumed" };

  const registrars = controllersThatCan(run, "create", "apiextensions.k8s.io", "customresourcedefinitions").filter(
    ({ workload }) => run.order(workload.step, user.step) === "before",
  );
  if (registrars.some(({ rules }) => rules.some((rule) => stringsAt(rule, "apiGroups").includes(group))))
    return { state: "assumed" };

  const late = timed.find(({ timing }) => timing === "race") ?? timed.find(({ timing }) => timing !== "never");
  const isNamesake = (spot: BlindSpot): boolean => !spot.groups && isNamedLike(spot.address ?? "", group);
  const lateSpot =
    run.blindSpots.find(
      (spot) => installs(spot, group) && !isOtherCrd(spot, user) && run.order(spot.step, user.step) !== "exclusive",
    ) ?? (late ? undefined : spots.find((spot) => !isInTime(spot) && isNamesake(spot)));
  const mayInstall = ({ groups }: BlindSpot): boolean =>
    !groups || (groups.includes(UNKNOWN) && !supplierTable(setting.config.suppliers).usualFor(group));
  // Where the plan shows the real provider, something unknown that merely runs beside the user is not taken for another.
  const unknown = spots.find(
    (spot) => mayInstall(spot) && (isInTime(spot) || !(late ?? lateSpot) || (late !== undefined && isNamesake(spot))),
  );
  if (unknown) return { state: "unknown", spot: unknown };

  const doubts = [
    ...spots.filter((spot) => spot.groups?.length && !spot.supplier && !spot.byController),
    ...registrars.map(({ workload }) => workload),
  ];
  if (late && late.timing !== "in-time" && late.timing !== "never")
    return { state: "late", timing: late.timing, provider: late.crd, doubts };
  if (lateSpot) return { state: "late", timing: isInTime(lateSpot) ? "later" : "race", provider: lateSpot, doubts };
  return { state: "absent", doubts };
}

/** controller-gen names a CRD's file `group_plural.yaml`. Plurals are irregular, so only the stem is compared. */
function isOtherCrd({ address = "" }: BlindSpot, { ref: { group, kind } }: Placed): boolean {
  const [, named, plural = ""] = /\/([a-z\d.-]+)_([a-z\d]+s)\.ya?ml$/.exec(address) ?? [];
  return named === group && plural !== "crds" && !plural.startsWith(kind.toLowerCase().slice(0, -2));
}

/** A script that starts a workload and then waits for a CRD that it never applies expects the workload to register it. */
function isAwaitedFromWorkload(run: Run, { ref: { group, kind }, step }: Placed): boolean {
  const awaitsGroup = (other: Step): boolean =>
    other.kind === "wait" &&
    other.targets.some(({ name }) => name?.endsWith(`.${group}`) && name.startsWith(kind.toLowerCase().slice(0, -2)));
  const wait =
    run.crdsFor(group, kind).length === 0 &&
    run.steps.find((other) => awaitsGroup(other) && run.order(other, step) === "before");
  return Boolean(
    wait && run.placed.some((item) => podTemplateOf(item.object) && run.order(item.step, wait) === "before"),
  );
}

/** A branch that first waits for the group's operator is for those who have installed it. */
function isOptionalExtra({ config }: Setting, run: Run, { ref, step }: Placed): boolean {
  const namespace = step.branches.length > 0 && supplierTable(config.suppliers).usualFor(ref.group)?.webhook?.namespace;
  const awaitsOperator = (other: Step): boolean =>
    other.kind === "wait" &&
    other.branches.length > (run.creation?.branches.length ?? 0) &&
    other.targets.some((target) => target.namespace === namespace);
  return Boolean(namespace) && run.steps.some((other) => awaitsOperator(other) && run.order(other, step) === "before");
}

const DEPLOYER_GROUPS: Readonly<Record<string, readonly string[]>> = {
  flux: ["*.toolkit.fluxcd.io", "source.extensions.fluxcd.io"],
  argocd: ["argoproj.io"],
};

function isAssumed({ catalog }: Setting, run: Run, { ref: { group, kind }, step }: Placed): boolean {
  const deployers = [step.applier, run.plan.entry.tool].flatMap((tool) => DEPLOYER_GROUPS[tool] ?? []);
  if (catalog.declares(group) || coversGroup([...deployers, ...providedBy(run.creation?.provider).groups], group))
    return true;
  // A plan that installs the CRD shows that the platform does not have it yet.
  if (run.startIsSeen || !isOpenShiftGroup(group) || run.crdsFor(group, kind).length > 0) return false;
  return step.applier === "cvo" || catalog.targetsOpenShift();
}

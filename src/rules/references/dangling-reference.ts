import { guessPlural } from "../../kube/builtin.ts";
import { type Need, needsOf } from "../../kube/needs.ts";
import { type ObjectRef, refKey, showRef } from "../../kube/object.ts";
import { isOpenShiftNamespace } from "../../kube/platform.ts";
import { podTemplateOf } from "../../kube/workload.ts";
import { isConfig } from "../../replay/config-uses.ts";
import { isControllerMade, namesRequestedBy, producersOf } from "../../replay/controller-made.ts";
import type { Placed, Run, Setting } from "../../replay/facts.ts";
import { controllersThatCan } from "../../replay/permissions.ts";
import { declarationKey, isRewritten, isThereAtStart, mayBeRenamed, mayHold, targetOf } from "../../replay/presence.ts";
import { waitFor } from "../../replay/readiness.ts";
import { expectsFailure, provesAbsence } from "../../replay/timing.ts";
import { groupBy, remember } from "../../repo/collections.ts";
import { select } from "../../repo/data.ts";
import { didYouMean } from "../../repo/suggest.ts";
import { intendedConfig } from "../cluster/hashed/hashed-config.ts";
import { appliedEvidence, stepEvidence } from "../evidence.ts";
import type { Outcome, Rule, Severity } from "../rule.ts";
import { missingParts } from "./missing-part.ts";

interface Reference {
  run: Run;
  user: Placed;
  need: Need;
  target: ObjectRef;
}

/** Nearly always provisioned apart from the manifests that use them. */
const SELDOM_IN_A_REPOSITORY = new Set([
  "Secret",
  "ClusterRole",
  "PriorityClass",
  "RuntimeClass",
  "PersistentVolumeClaim",
]);

export const danglingReference: Rule = {
  name: "dangling-reference",
  summary: "An object refers to a ConfigMap, Secret, key, ServiceAccount, Role, Service or port that nothing provides",
  *checkRun(setting, run) {
    for (const user of run.placed) {
      if (isRewritten(user) || expectsFailure(user.step)) continue;
      const reported = new Set<string>();
      for (const need of needsOf(user.object)) {
        const target = need.optional || need.ref.kind === "Namespace" ? undefined : targetOf(need, user);
        if (!target) continue;
        const providers = [...run.find(target), ...producersOf(run, target)];
        if (providers.length > 0) yield* missingParts(run, user, need, providers);
        else if (!reported.has(refKey(target)) && !mayComeFromElsewhere(setting, { run, user, need, target })) {
          reported.add(refKey(target));
          yield* dangling(setting, { run, user, need, target });
        }
      }
    }
  },
};

function mayComeFromElsewhere(setting: Setting, { run, user, need, target }: Reference): boolean {
  const isForeign = target.namespace !== user.ref.namespace && need.ref.namespace !== undefined;
  const isPlatforms = isForeign && (target.namespace === "kube-system" || isOpenShiftNamespace(target.namespace ?? ""));
  return (
    isPlatforms ||
    isThereAtStart(setting, run, target) ||
    mayBeRenamed(run, target) ||
    isControllerMade(run, target) ||
    isClaimTemplate(user, target) ||
    run.blindSpots.some((spot) => mayHold(spot, target)) ||
    // That is hashed-name-mismatch's finding.
    intendedConfig(run, user, target) !== undefined
  );
}

function isClaimTemplate({ object }: Placed, { kind, name }: ObjectRef): boolean {
  return (
    kind === "PersistentVolumeClaim" &&
    select(object, "spec.volumeClaimTemplates.*.metadata.name").some(({ value }) => value === name)
  );
}

function dangling(setting: Setting, reference: Reference): Outcome[] {
  const { run, user, need, target } = reference;
  const isProven = provesAbsence(run, user.step);
  const misplaced = run
    .find({ ...target, namespace: undefined })
    .find(({ bundle }) => isProven || bundle === user.bundle);
  const meant = misplaced ?? nearMiss(reference);
  // A subject is granted access if it ever exists, so one that is absent is only a fault where it was plainly meant.
  if (need.path[0] === "subjects" && !meant) return [];
  if (!isProven && !misplaced && setting.catalog.mayCreate(target)) return [];

  const hasCreator = mayBeCreatedAtRunTime(reference);
  const wait = isProven && need.without === "no-pods" && !hasCreator ? waitFor(run, user) : undefined;
  const isFatal = isProven && (need.without === "rejected" || (wait !== undefined && !wait.tolerated));
  const isLikelyFine = !meant && (hasCreator || isUsuallyProvisionedApart(setting, reference, isProven));
  const severity: Severity = isFatal ? "error" : isLikelyFine ? "note" : "warning";
  const where = misplaced
    ? "is in another namespace"
    : `nothing ${isProven ? "on this cluster" : "in the repository"} creates`;
  return [
    {
      severity,
      message: `${showRef(user.ref)} refers to ${showRef(target)}, which ${where}, so ${CONSEQUENCE[need.without]}`,
      span: user.manifest.locate(need.path),
      related: [
        ...(meant
          ? [{ span: meant.manifest.locate(["metadata", "name"], "key"), label: `there is ${showRef(meant.ref)}` }]
          : []),
        ...appliedEvidence(run, user),
        ...(wait && wait !== user.step ? [stepEvidence(wait, "this wait times out")] : []),
      ],
      help: helpFor(target, misplaced, meant),
      key: `${target.kind}/${target.name}`,
      once: !isProven && !meant,
    },
  ];
}

/** Controllers make config and Services for others. A workload cannot create what it needs in order to start. */
function mayBeCreatedAtRunTime({ run, user, need, target }: Reference): boolean {
  if (need.without !== "no-effect" && !isConfig(target)) return false;
  return controllersThatCan(run, "create", target.group, guessPlural(target.kind)).some(
    ({ workload }) => workload.object !== user.object,
  );
}

function isUsuallyProvisionedApart({ catalog }: Setting, { run, need, target }: Reference, isProven: boolean): boolean {
  if (isProven) return target.kind === "Secret" && catalog.mayCreate(target);
  // Routes with no Service or workload beside them are the front of something that is deployed elsewhere.
  const isFrontOnly = target.kind === "Service" && !run.placed.some(({ object }) => podTemplateOf(object));
  const isInForeignNamespace = need.ref.namespace !== undefined && !ownsNamespace(run, target);
  return SELDOM_IN_A_REPOSITORY.has(target.kind) || isFrontOnly || isInForeignNamespace;
}

const CONSEQUENCE: Readonly<Record<Need["without"], string>> = {
  rejected: "it is rejected",
  "no-pods": "its Pods cannot start",
  "no-effect": "the reference has no effect",
};

function ownsNamespace(run: Run, { namespace }: ObjectRef): boolean {
  return namespace !== undefined && run.find({ group: "", kind: "Namespace", name: namespace }).length > 0;
}

/** An object that is there, or that this one has a controller make. */
type Candidate = Pick<Placed, "ref" | "bundle" | "manifest">;

const unused = new WeakMap<Run, Map<string, Candidate[]>>();

/** An object of the same kind, bundle and namespace that nothing refers to, and whose name is nearly the one asked for. */
function nearMiss({ run, user, need, target }: Reference): Candidate | undefined {
  const byPlace = remember(unused, run, () => {
    const used = new Set(
      run.placed.flatMap(({ object }) => needsOf(object).map(({ ref }) => `${ref.kind}/${ref.name}`)),
    );
    const requested = run.placed.flatMap((placed) =>
      namesRequestedBy(placed, "Secret").map((name) => ({
        ...placed,
        ref: { ...placed.ref, group: "", kind: "Secret", name },
      })),
    );
    const idle = [...run.placed, ...requested].filter(({ ref }) => !used.has(`${ref.kind}/${ref.name}`));
    return groupBy(idle, ({ ref }) => `${ref.kind} ${ref.namespace}`);
  });
  const candidates = (byPlace.get(`${target.kind} ${target.namespace}`) ?? [])
    .filter(({ bundle }) => bundle === user.bundle)
    .slice(0, MAX_CANDIDATES);
  const name = didYouMean(
    target.name,
    candidates.map(({ ref }) => ref.name),
    MAX_TYPOS,
  );
  // A certificate that nothing uses, beside a reference to one that nothing makes.
  const isCertificate = (text: string): boolean => /cert|tls/.test(text);
  return (
    candidates.find(({ ref }) => ref.name === name) ??
    candidates.find(
      ({ ref }) =>
        ref.kind === "Secret" &&
        need.use === "volume" &&
        isCertificate(ref.name) &&
        isCertificate(target.name) &&
        ref.name.split("-")[0] === target.name.split("-")[0],
    )
  );
}

const MAX_CANDIDATES = 50;
const MAX_TYPOS = 2;

function helpFor(target: ObjectRef, misplaced: Placed | undefined, meant: Candidate | undefined): string {
  if (misplaced)
    return `put the ${target.kind} in namespace ${target.namespace}, or refer to it where it is, in ${misplaced.ref.namespace}`;
  if (meant) return `did you mean ${meant.ref.name}?`;
  const key = declarationKey(target.kind);
  if (!key) return `create the ${target.kind}, or correct the name`;
  return `create the ${target.kind}, or, if your clusters already have it, say so in .deploylint.yaml:\ncluster:\n  ${key}: [${target.name}]`;
}

import { APPLIERS } from "../../../kube/appliers/index.ts";
import { builtinKind, guessPlural } from "../../../kube/builtin.ts";
import { type Need, needsOf } from "../../../kube/needs.ts";
import { namespaceOf, type ObjectRef, refKey, showRef } from "../../../kube/object.ts";
import type { Step } from "../../../plan/plan.ts";
import { producersOf } from "../../../replay/controller-made.ts";
import type { Placed, Run, Setting } from "../../../replay/facts.ts";
import { controllersThatCan } from "../../../replay/permissions.ts";
import {
  isRewritten,
  isThereAtStart,
  mayBeLeftOut,
  mayBeRenamed,
  mayHold,
  targetOf,
} from "../../../replay/presence.ts";
import { waitFor } from "../../../replay/readiness.ts";
import { knownNamespace } from "../../../replay/run.ts";
import { blindSpotsBy, expectsFailure, provesAbsence, timingOf } from "../../../replay/timing.ts";
import { groupBy } from "../../../repo/collections.ts";
import { at } from "../../../repo/data.ts";
import { appliedEvidence, clusterStartEvidence, stepEvidence } from "../../evidence.ts";
import type { Outcome, Related, Unnamed } from "../../rule.ts";
import { type BadTiming, consequenceOf, foldRaces, reorderAdvice, retriesOnPurpose } from "./consequence.ts";

/** A need that is not met in time. Without `provider`, nothing in the run meets it at all. */
interface Unmet {
  run: Run;
  user: Placed;
  need: Need;
  target: ObjectRef;
  provider?: Placed;
  timing: BadTiming;
}

/** Namespaces, ServiceAccounts and config that come too late. One finding for each step and missing object. */
export function* lateObjects(setting: Setting, run: Run): Iterable<Outcome> {
  const settled = new Set<string>();
  const rejections: Unmet[] = [];
  for (const user of run.placed) {
    if (expectsFailure(user.step) || mayBeLeftOut(user)) continue;
    for (const need of [...landingNamespace(run, user), ...needsOf(user.object)]) {
      const target = need.optional || need.without === "no-effect" ? undefined : targetOf(need, user);
      if (!target || (target.kind === "Namespace" && !isSurelyNamespaced(run, user))) continue;
      // Under the CVO each file is mended by itself, by its name.
      const place = need.without !== "rejected" ? user.position : user.step.applier === "cvo" ? user.manifest.file : "";
      const key = `${user.step.id} ${refKey(target)} ${place}`;
      if (settled.has(key)) continue;
      settled.add(key);
      const unmet = findUnmet(setting, run, user, need, target);
      if (!unmet || retriesOnPurpose(run, user, unmet.timing)) continue;
      if (need.without === "rejected") rejections.push(unmet);
      else yield* deadlocked(unmet);
    }
  }
  for (const group of groupBy(rejections, ({ target, timing }) => `${refKey(target)} ${timing}`).values()) {
    const [{ user, timing }] = group;
    if (user.step.applier !== "cvo") yield* foldRaces(group, timing, rejected);
    // A provider that sorts too late is one fault, however many files come before it.
    else
      yield* (group.some((unmet) => unmet.provider?.step === unmet.user.step) ? group.slice(0, 1) : group).map(
        rejected,
      );
  }
}

/** `-n` sends an object that names no namespace to one that must exist too. */
function landingNamespace(run: Run, user: Placed): Need[] {
  const name = namespaceOf(user.object) === undefined ? user.ref.namespace : undefined;
  if (name === undefined || !isSurelyNamespaced(run, user)) return [];
  return [{ ref: { group: "", kind: "Namespace", name }, path: ["metadata", "name"], without: "rejected" }];
}

const KNOWN_NAMESPACED =
  /^(cert-manager\.io\/(Issuer|Certificate)|monitoring\.coreos\.com\/\w+|gateway\.networking\.k8s\.io\/(Gateway|\w+Route))$/;

/** kustomize gives a namespace to every custom resource, and the server ignores it on a cluster-scoped one. */
function isSurelyNamespaced(run: Run, { ref }: Placed): boolean {
  return (
    ref.namespace !== undefined &&
    (builtinKind(ref.group, ref.kind) !== undefined ||
      run.crdsFor(ref.group, ref.kind).length > 0 ||
      KNOWN_NAMESPACED.test(`${ref.group}/${ref.kind}`))
  );
}

function findUnmet(setting: Setting, run: Run, user: Placed, need: Need, target: ObjectRef): Unmet | undefined {
  // Helm stores the release in its namespace before it creates anything, so the chart cannot make that one.
  const { applier, owner, namespace } = user.step;
  const holdsRelease = applier === "helm" && !owner && target.kind === "Namespace" && target.name === namespace;
  const found = run.find(target).filter(({ step }) => !(holdsRelease && step === user.step));
  const timed = (found.length > 0 ? found : producersOf(run, target)).map((provider) => ({
    provider,
    timing: timingOf(run, provider, user),
  }));
  if (timed.some(({ timing }) => timing === "in-time") || isThereAtStart(setting, run, target)) return undefined;
  const late = timed.find(({ timing }) => timing === "race") ?? timed.find(({ timing }) => timing === "later");
  // An object other than a namespace that never comes is dangling-reference's finding.
  if (!late && !(target.kind === "Namespace" && provesAbsence(run, user.step))) return undefined;
  // A rewrite may change any name, but hardly that of a namespace which the run goes on to create.
  if (isRewritten(user) && !(late && target.kind === "Namespace")) return undefined;
  const isByNow = (step: Step): boolean => !["after", "exclusive"].includes(run.order(step, user.step));
  const mayComeUnseen =
    mayBeRenamed(run, target, late?.provider) ||
    (target.kind === "Namespace" &&
      !run.startIsSeen &&
      run.steps.some((step) => worksIn(step, target.name) && isByNow(step))) ||
    (target.kind === "Namespace" &&
      run.applies.some(({ step }) => createsNamespace(step, target.name) && isByNow(step))) ||
    blindSpotsBy(run, user.step).some(
      (spot) => mayHold(spot, target) && !(late && run.order(spot.step, user.step) === "parallel"),
    ) ||
    controllersThatCan(run, "create", target.group, guessPlural(target.kind)).some(
      ({ workload }) => run.order(workload.step, user.step) === "before",
    );
  return mayComeUnseen
    ? undefined
    : { run, user, need, target, provider: late?.provider, timing: late?.timing === "race" ? "race" : "later" };
}

/** A step that edits or awaits something in a namespace shows that the script expects it to exist. */
function worksIn(step: Step, namespace: string): boolean {
  return (
    (step.kind === "edit" || step.kind === "wait") && step.targets.some((target) => target.namespace === namespace)
  );
}

function createsNamespace(step: Placed["step"], name: string): boolean {
  return step.createsNamespace === true && (knownNamespace(step.namespace) ?? name) === name;
}

function rejected(unmet: Unmet): Unnamed {
  const { run, user, need, target, provider, timing } = unmet;
  const what = showRef(target);
  const common = {
    span: user.manifest.locate(need.path),
    label: `needs ${what}`,
    related: evidenceOf(unmet),
    key: keyOf(unmet),
  };
  if (!provider) {
    const creation =
      user.step.applier === "helm"
        ? "add --create-namespace"
        : `create it before this step:\nkubectl create namespace ${target.name}`;
    const help =
      user.step.applier === "argocd" ? "add CreateNamespace=true to the Application's syncOptions" : creation;
    return {
      ...common,
      severity: "error",
      message: `${showRef(user.ref)} is applied, but nothing creates its namespace, so it is rejected`,
      help,
    };
  }
  const { severity, outcome } = consequenceOf(
    run,
    user,
    provider.step,
    timing,
    isRewritten(user) || isRewritten(provider),
  );
  return {
    ...common,
    severity,
    message: `${showRef(user.ref)} is applied ${timing === "race" ? "with nothing to order it after" : "before"} ${what}, so ${outcome}`,
    help:
      provider.step === user.step ? oneStepAdvice(user, provider) : reorderAdvice(user, provider.step, what, timing),
  };
}

function oneStepAdvice(user: Placed, provider: Placed): string {
  const what = showRef(provider.ref);
  if (user.stage !== provider.stage) return stageAdvice(user, what);
  if (user.bundle !== provider.bundle) return `name ${provider.bundle.path ?? what} first`;
  if (user.bundle.source.kind === "kustomize" && user.manifest.file !== provider.manifest.file) {
    return `list ${what} first under \`resources\`, or let kustomize sort the objects by removing \`sortOptions\``;
  }
  if (user.manifest.file === provider.manifest.file) return `move ${what} to the top of the file`;
  return `files are applied in name order: rename ${provider.manifest.file} so that it sorts first, or apply it in an earlier step`;
}

function stageAdvice({ step }: Placed, what: string): string {
  if (step.applier === "helm") return `make ${what} a hook of the same event, with a lower helm.sh/hook-weight`;
  return `move ${what} to the same phase and wave (argocd.argoproj.io/sync-wave) as its user, or an earlier one`;
}

/** Pods that cannot start heal by themselves, unless what they lack comes only after they are ready. */
function deadlocked(unmet: Unmet): Outcome[] {
  const { run, user, need, target, provider, timing } = unmet;
  if (!provider || timing !== "later" || user.ref.kind === "CronJob" || at(user.object, "spec", "replicas") === 0)
    return [];
  const applier = APPLIERS[user.step.applier];
  const isOneStep = provider.step === user.step;
  const waitsInStep = provider.stage > user.stage && (applier.waitsForHealth || applier.waitsFor?.(user.object));
  const wait = isOneStep ? (waitsInStep ? user.step : undefined) : waitFor(run, user);
  if (!wait || (!isOneStep && run.order(wait, provider.step) !== "before")) return [];
  const isProven = provesAbsence(run, user.step) && !isRewritten(provider);
  const what = showRef(target);
  return [
    {
      severity: isProven ? "error" : "warning",
      message: `${showRef(user.ref)} cannot start without ${what}, which is applied only once it is ready, so ${isProven ? "the" : "a first"} deploy never finishes`,
      span: user.manifest.locate(need.path),
      label: `needs ${what}`,
      related: [...evidenceOf(unmet), ...(wait === user.step ? [] : [stepEvidence(wait, "this waits for it")])],
      help: isOneStep ? stageAdvice(user, what) : reorderAdvice(user, provider.step, what, timing),
      key: keyOf(unmet),
    },
  ];
}

function evidenceOf({ run, user, provider, timing }: Unmet): Related[] {
  const related = [...clusterStartEvidence(run), ...appliedEvidence(run, user)];
  if (!provider) return related;
  const when = timing === "race" ? "in parallel" : "later";
  related.push({
    span: provider.manifest.locate(["metadata", "name"], "key"),
    label: `${showRef(provider.ref)} comes ${when}`,
  });
  return provider.step === user.step ? related : [...related, stepEvidence(provider.step, `applied here, ${when}`)];
}

function keyOf({ target, provider }: Unmet): string {
  return `${target.kind} ${provider ? "late" : "absent"}`;
}

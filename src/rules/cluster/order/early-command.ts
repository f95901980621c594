import { BUILTIN_KINDS } from "../../../kube/builtin.ts";
import { showRef } from "../../../kube/object.ts";
import type { Step, Target } from "../../../plan/plan.ts";
import { isControllerMade } from "../../../replay/controller-made.ts";
import type { Placed, Run, Setting } from "../../../replay/facts.ts";
import { isThereAtStart, mayBeRenamed, mayHold } from "../../../replay/presence.ts";
import { blindSpotsBy, expectsFailure, provesAbsence } from "../../../replay/timing.ts";
import { appliedEvidence, clusterStartEvidence, stepEvidence } from "../../evidence.ts";
import type { Outcome } from "../../rule.ts";

/** `kubectl patch`, `wait` and their like fail at once on an object that a later step creates. */
export function* earlyCommands(setting: Setting, run: Run): Iterable<Outcome> {
  for (const step of run.steps) {
    if ((step.kind !== "edit" && step.kind !== "wait") || expectsFailure(step) || !run.creation) continue;
    if (step.kind === "wait" && !/^(rollout|condition=|jsonpath=)/.test(step.condition ?? "")) continue;
    const [provider] = step.targets.flatMap((target) => lateProvider(setting, run, step, target) ?? []);
    if (!provider || !provesAbsence(run, step)) continue;
    const what = showRef(provider.ref);
    yield {
      severity: "error",
      message: `${what} is ${step.kind === "edit" ? "edited" : "awaited"} before it is applied, so the step fails`,
      span: step.span,
      label: `needs ${what}`,
      related: [...clusterStartEvidence(run), ...appliedEvidence(run, provider, "applied here, later")],
      help: `apply ${what} before this step`,
      key: `command ${provider.ref.kind}/${provider.ref.name}`,
    };
  }
}

function lateProvider(setting: Setting, run: Run, step: Step, { kind, name, namespace }: Target): Placed | undefined {
  const builtin = BUILTIN_KINDS.find((each) => each.kind === kind);
  if (!builtin || !name) return undefined;
  const providers = run.find({
    group: builtin.group,
    kind,
    name,
    namespace: builtin.clusterScoped ? undefined : namespace,
  });
  const [provider] = providers;
  if (!provider || providers.some((each) => run.order(each.step, step) !== "after")) return undefined;
  const { ref } = provider;
  // A new cluster comes with objects of its own: in its system namespaces, and in none.
  const isUsers = ref.namespace
    ? !ref.namespace.startsWith("kube-")
    : /^(Namespace|CustomResourceDefinition)$/.test(kind);
  const mayBeThere =
    isThereAtStart(setting, run, ref) ||
    mayBeRenamed(run, ref) ||
    isControllerMade(run, ref) ||
    run.steps.some(
      (other) => other.id < step.id && other.kind === "wait" && (other.retried || other.condition === "create"),
    ) ||
    blindSpotsBy(run, step).some((spot) => mayHold(spot, ref)) ||
    run.applies.some((other) => other.step.createsNamespace && kind === "Namespace");
  return isUsers && !mayBeThere ? provider : undefined;
}

/** Parallel Task `deps` or Make jobs that create a cluster and deploy to it. */
export function racesWithCreation(run: Run): Outcome[] {
  const { creation } = run;
  const creations = run.steps.filter(({ kind }) => kind === "create-cluster");
  const isUnordered = (step: Step): boolean => creations.every((each) => run.order(each, step) === "parallel");
  const step =
    creation && run.steps.find((each) => each.kind === "apply" && !expectsFailure(each) && isUnordered(each));
  if (!creation || !step) return [];
  return [
    {
      severity: "warning",
      message: "this step runs while its cluster is still being created, so it fails or reaches another cluster",
      span: step.span,
      related: [stepEvidence(creation, "the cluster is created here, in parallel")],
      help: "make this step depend on the one that creates the cluster",
      key: "cluster",
    },
  ];
}

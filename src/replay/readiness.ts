import { helmHooksOf } from "../kube/appliers/helm.ts";
import { APPLIERS } from "../kube/appliers/index.ts";
import { builtinKind, guessPlural } from "../kube/builtin.ts";
import { hasLabels } from "../kube/labels.ts";
import { labelsOf, type ObjectRef } from "../kube/object.ts";
import { coversGroup } from "../kube/suppliers/supplier.ts";
import { type FailClosedWebhook, failClosedWebhooksOf, guards } from "../kube/webhooks.ts";
import { isLongRunning, podTemplateOf } from "../kube/workload.ts";
import type { Step, StepOf, Target } from "../plan/plan.ts";
import { remember, uniqueBy } from "../repo/collections.ts";
import { type Fields, fieldsAt } from "../repo/data.ts";
import type { Span } from "../repo/span.ts";
import { isLiteral } from "../repo/unknown.ts";
import type { Placed, Run } from "./facts.ts";
import { knownNamespace } from "./run.ts";
import { expectsFailure, stepsBetween, timingOf } from "./timing.ts";

/** An object that is sent to a fail-closed webhook whose Pods nothing has waited for. */
export interface WebhookRace {
  user: Placed;
  /** The step that starts the webhook's server. */
  startedBy: Step;
  server: ObjectRef;
  name: string;
  locate(): Span;
  /** Fixed sleeps that stand in for the wait. */
  sleeps: readonly StepOf<"sleep">[];
}

type Guard = Omit<WebhookRace, "user" | "sleeps"> & { covers(user: Placed): boolean };

const known = new WeakMap<Run, WebhookRace[]>();

export function webhookRacesOf(run: Run): WebhookRace[] {
  return remember(known, run, () =>
    [...placedGuards(run), ...supplierGuards(run)].flatMap(({ covers, ...guard }) => {
      const user = run.placed.find(
        (item) => item.step.id >= guard.startedBy.id && isExposed(item, guard.startedBy) && covers(item),
      );
      if (!user || expectsFailure(user.step)) return [];
      const between = stepsBetween(run, guard.startedBy, user.step);
      return between.some((step) => mayWaitFor(step, guard.server))
        ? []
        : [{ ...guard, user, sleeps: between.filter((step) => step.kind === "sleep") }];
    }),
  );
}

/** Helm's `--wait` comes after the whole release, and before its last hooks. Flux retries only after its interval. */
function isExposed({ step, object }: Placed, startedBy: Step): boolean {
  const isAwaited = startedBy.kind === "apply" && startedBy.waits;
  if (step === startedBy) return !APPLIERS[step.applier].retries && !(isAwaited && helmHooksOf(object).length > 0);
  return !isAwaited && (step.applier === "flux" || !APPLIERS[step.applier].retries);
}

/** A wait counts unless it is plainly for something else: CRDs, nodes, or another namespace. */
function mayWaitFor(step: Step, server: ObjectRef): boolean {
  if (step.retried || step.kind === "unknown") return true;
  if (step.kind === "apply") return step.waits === true || step.applier === "helm";
  if (step.kind !== "wait" || /established/i.test(step.condition ?? "")) return false;
  const isElsewhere = ({ kind, name, namespace }: Target): boolean =>
    /^(CustomResourceDefinition|Node)$/.test(kind) ||
    (kind === server.kind &&
      name !== undefined &&
      isLiteral(name) &&
      name !== server.name &&
      (namespace === undefined ? "default" : (knownNamespace(namespace) ?? server.namespace)) !== server.namespace);
  return step.targets.length === 0 || !step.targets.every(isElsewhere);
}

function placedGuards(run: Run): Guard[] {
  const configurations = ["Mutating", "Validating"].flatMap((type) =>
    run.ofKind("admissionregistration.k8s.io", `${type}WebhookConfiguration`),
  );
  return uniqueBy(configurations, ({ ref }) => `${ref.kind} ${ref.name}`).flatMap((configuration) =>
    failClosedWebhooksOf(configuration.object).flatMap((webhook): Guard[] => {
      const server = serverOf(run, webhook);
      if (!server) return [];
      const covers = (user: Placed): boolean =>
        guards(webhook, user.object, pluralOf(run, user), () => namespaceLabels(run, user)) &&
        timingOf(run, configuration, user) === "in-time";
      const locate = (): Span => configuration.manifest.locate([...webhook.path, "name"]);
      return [{ startedBy: server.step, server: server.ref, name: webhook.name, locate, covers }];
    }),
  );
}

/** Helm is left out: these charts have hooks that wait. */
function supplierGuards(run: Run): Guard[] {
  return uniqueBy(run.blindSpots, ({ supplier }) => supplier?.name).flatMap(
    ({ supplier, step, span, address, byController }): Guard[] => {
      if (!supplier?.webhook || byController || step.kind !== "apply" || step.applier === "helm") return [];
      if (!address?.endsWith(supplier.webhook.manifest)) return [];
      const { groups, kind, namespace, deployment } = supplier.webhook;
      const covers = (user: Placed): boolean =>
        coversGroup(groups, user.ref.group) &&
        (kind ?? user.ref.kind) === user.ref.kind &&
        run.order(step, user.step) === "before";
      const server = { group: "apps", kind: "Deployment", namespace, name: deployment };
      return [{ startedBy: step, server, name: supplier.name, locate: () => span, covers }];
    },
  );
}

function serverOf(run: Run, { service }: FailClosedWebhook): Placed | undefined {
  const selector = fieldsAt(run.find(service)[0]?.object, "spec", "selector");
  if (Object.keys(selector).length === 0) return undefined;
  return run.placed.find(
    ({ object, ref }) =>
      ref.namespace === service.namespace &&
      isLongRunning(object) &&
      hasLabels(podTemplateOf(object)?.labels ?? {}, selector),
  );
}

function pluralOf(run: Run, { ref: { group, kind } }: Placed): string {
  return builtinKind(group, kind)?.plural ?? run.crdsFor(group, kind)[0]?.crd.plural ?? guessPlural(kind);
}

function namespaceLabels(run: Run, { ref: { namespace, group, kind } }: Placed): Fields | undefined {
  if (builtinKind(group, kind)?.clusterScoped || run.crdsFor(group, kind)[0]?.crd.clusterScoped) return undefined;
  const placed = namespace === undefined ? [] : run.find({ group: "", kind: "Namespace", name: namespace });
  return Object.assign({ "kubernetes.io/metadata.name": namespace }, ...placed.map(({ object }) => labelsOf(object)));
}

/** Whether a command line's target surely includes this object. */
export function isTarget({ kind, name, namespace, selector }: Target, { ref }: Pick<Placed, "ref">): boolean {
  const inNamespace = namespace === undefined || ref.namespace === undefined || namespace === ref.namespace;
  return (
    kind === ref.kind &&
    inNamespace &&
    (name === undefined ? selector === undefined && namespace === ref.namespace : name === ref.name)
  );
}

/** The first step from this workload's own that does not end until the workload is ready. */
export function waitFor(run: Run, workload: Placed): Step | undefined {
  if (workload.step.waits) return workload.step;
  return run.steps.find(
    (step) =>
      step.kind === "wait" &&
      !step.tolerated &&
      step.condition !== "delete" &&
      step.targets.some((target) => isTarget(target, workload)) &&
      run.order(workload.step, step) === "before",
  );
}

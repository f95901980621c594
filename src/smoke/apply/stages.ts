import { builtinKind, guessPlural } from "../../kube/builtin.ts";
import { type Crd, crdOf } from "../../kube/crd.ts";
import { hasLabels } from "../../kube/labels.ts";
import { needsOf } from "../../kube/needs.ts";
import { groupOf, is, labelsOf, type ObjectRef, refKey } from "../../kube/object.ts";
import { failClosedWebhooksOf, guards } from "../../kube/webhooks.ts";
import { podTemplateOf } from "../../kube/workload.ts";
import { groupBy, remember } from "../../repo/collections.ts";
import { fieldsAt, stringAt } from "../../repo/data.ts";
import { type Item, isCustom, isWebhookConfiguration, isWorkload, refOfItem } from "../item.ts";

export interface Staged {
  item: Item;
  /** What must be serving before it is sent: webhook configurations, an APIService, a conversion webhook's Pods. */
  gates: readonly Item[];
}

/** A Pod should find all that it may use: a namespace, then its ServiceAccount, then that account's bindings. */
const WORKLOAD_LEVEL = 3;
/** After the workloads and their webhook configurations. Sharing one stage, no gate waits on a later stage. */
const GATED_LEVEL = WORKLOAD_LEVEL + 2;

/** The identity of each item, with custom kinds scoped as the CRDs among them say. */
export function identities(items: readonly Item[]): (item: Item) => ObjectRef {
  const clusterKinds = new Set(
    items
      .flatMap(({ object }) => crdOf(object) ?? [])
      .filter(({ clusterScoped }) => clusterScoped)
      .map(kindKey),
  );
  return (item) => {
    const [group, { kind }] = [groupOf(item.object), item.object];
    return refOfItem(item, !(builtinKind(group, kind)?.clusterScoped ?? clusterKinds.has(kindKey({ group, kind }))));
  };
}

export function kindKey({ group, kind }: Pick<ObjectRef, "group" | "kind">): string {
  return `${group}/${kind}`;
}

/** The objects that this one names, each in the namespace where it must be. */
export function neededBy({ object, namespace }: Item): ObjectRef[] {
  return [
    { group: "", kind: "Namespace", name: namespace },
    ...needsOf(object).map(({ ref }) => ({
      ...ref,
      namespace: builtinKind(ref.group, ref.kind)?.clusterScoped ? undefined : (ref.namespace ?? namespace),
    })),
  ];
}

/** Each object comes in a later stage than all that it needs. Those of one stage can be sent at once. */
export function stagesOf(items: readonly Item[]): Staged[][] {
  const refFor = identities(items);
  const byRef = groupBy(items, (item) => refKey(refFor(item)));
  const find = (ref: ObjectRef): Item[] => byRef.get(refKey(ref)) ?? [];
  const crds = new Map<string, { item: Item; crd: Crd }>();
  for (const item of items) {
    const crd = crdOf(item.object);
    if (crd) crds.set(kindKey(crd), { item, crd });
  }
  const workloads = groupBy(items.filter(isWorkload), ({ namespace }) => namespace);
  const serversOf = (item: Item): Item[] =>
    neededBy(item)
      .filter(({ kind }) => kind === "Service")
      .flatMap(find)
      .flatMap((service) => (workloads.get(service.namespace) ?? []).filter((workload) => isBehind(service, workload)));
  const webhooks = items.flatMap((item) => failClosedWebhooksOf(item.object).map((webhook) => ({ item, webhook })));
  const webhookHomes = new Set(["kube-system", ...webhooks.map(({ webhook }) => webhook.service.namespace)]);
  const aggregated = groupBy(items.filter(isAggregatedApi), ({ object }) => stringAt(object, "spec", "group"));

  function gatesOf(item: Item): Item[] {
    const ref = refFor(item);
    // A webhook's own Pods, and the built-in objects that they may need, cannot wait for it.
    if (!isCustom(item) && (ref.namespace === undefined || webhookHomes.has(ref.namespace))) return [];
    const definition = crds.get(kindKey(ref));
    const plural = definition?.crd.plural ?? guessPlural(ref.kind);
    const [home] = find({ group: "", kind: "Namespace", name: item.namespace });
    const labels =
      ref.namespace === undefined
        ? undefined
        : { "kubernetes.io/metadata.name": ref.namespace, ...(home && labelsOf(home.object)) };
    const guarding = webhooks.filter(({ webhook }) => guards(webhook, item.object, plural, () => labels));
    return [
      ...new Set([
        ...guarding.map((guard) => guard.item),
        ...(aggregated.get(ref.group) ?? []),
        ...(definition ? serversOf(definition.item) : []),
      ]),
    ];
  }

  const gates = new Map(items.map((item) => [item, gatesOf(item)]));
  const levels = new Map<Item, number>();
  const levelOf = (item: Item): number =>
    remember(levels, item, () => {
      // Where objects need each other, the one that is reached second goes first.
      levels.set(item, -1);
      const own = gates.get(item) ?? [];
      const definition = crds.get(kindKey(refFor(item)));
      const needed = [...neededBy(item).flatMap(find), ...own, ...(definition ? [definition.item] : [])];
      const floor =
        own.length > 0
          ? GATED_LEVEL
          : isWebhookConfiguration(item) || isAggregatedApi(item)
            ? WORKLOAD_LEVEL + 1
            : isWorkload(item)
              ? WORKLOAD_LEVEL
              : 0;
      return Math.max(floor, ...needed.map((other) => levelOf(other) + 1));
    });
  return [...groupBy(items, levelOf)]
    .sort(([a], [b]) => a - b)
    .map(([, stage]) => stage.map((item) => ({ item, gates: gates.get(item) ?? [] })));
}

export function isAggregatedApi({ object }: Item): boolean {
  return (
    is(object, "apiregistration.k8s.io", "APIService") && stringAt(object, "spec", "service", "name") !== undefined
  );
}

/** Whether this Service sends traffic to this workload's Pods. */
export function isBehind(service: Item, workload: Item): boolean {
  const selector = fieldsAt(service.object, "spec", "selector");
  return (
    service.namespace === workload.namespace &&
    Object.keys(selector).length > 0 &&
    hasLabels(podTemplateOf(workload.object)?.labels ?? {}, selector)
  );
}

import { at, type FieldPath, type Fields, listAt, select, stringAt, stringsAt } from "../repo/data.ts";
import { selects } from "./labels.ts";
import { groupOf, type KubeObject, labelsOf, type ObjectRef, versionOf } from "./object.ts";

/** An admission webhook that rejects requests while its in-cluster Service has no ready Pod. */
export interface FailClosedWebhook {
  name: string;
  path: FieldPath;
  service: ObjectRef;
  definition: unknown;
}

export function failClosedWebhooksOf(object: KubeObject): FailClosedWebhook[] {
  if (groupOf(object) !== "admissionregistration.k8s.io") return [];
  return select(object, "webhooks.*").flatMap(({ value, path }) => {
    const name = stringAt(value, "clientConfig", "service", "name");
    if (!name || at(value, "failurePolicy") === "Ignore") return [];
    const service = {
      group: "",
      kind: "Service",
      name,
      namespace: stringAt(value, "clientConfig", "service", "namespace"),
    };
    return [{ name: stringAt(value, "name") ?? "", path, service, definition: value }];
  });
}

/**
 * Whether creating this object surely calls the webhook. `namespaceLabels` gives undefined for a cluster-scoped object.
 * `matchConditions` are CEL, which is not evaluated, so a webhook that has them is not sure to be called.
 */
export function guards(
  { definition }: FailClosedWebhook,
  object: KubeObject,
  plural: string,
  namespaceLabels: () => Fields | undefined,
): boolean {
  if (groupOf(object) === "admissionregistration.k8s.io" || listAt(definition, "matchConditions").length > 0)
    return false;
  const covers = (rule: unknown, field: string, value: string): boolean =>
    stringsAt(rule, field).some((item) => item === value || item === "*" || item === "*/*");
  const isCovered = listAt(definition, "rules").some(
    (rule) =>
      covers(rule, "resources", plural) &&
      covers(rule, "apiGroups", groupOf(object)) &&
      covers(rule, "operations", "CREATE") &&
      (at(definition, "matchPolicy") !== "Exact" || covers(rule, "apiVersions", versionOf(object))),
  );
  if (!isCovered || !selects(at(definition, "objectSelector"), labelsOf(object))) return false;
  const labels = object.kind === "Namespace" ? labelsOf(object) : namespaceLabels();
  return !labels || selects(at(definition, "namespaceSelector"), labels);
}

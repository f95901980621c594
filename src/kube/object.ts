import { type Fields, fieldsAt, isFields, stringAt } from "../repo/data.ts";

/** Only `apiVersion` and `kind` are known to be well formed. Read the rest through `repo/data.ts`. */
export interface KubeObject extends Fields {
  readonly apiVersion: string;
  readonly kind: string;
}

/** An object's identity. `namespace` is absent for a cluster-scoped object, or where the applier chooses it. */
export interface ObjectRef {
  group: string;
  kind: string;
  name: string;
  namespace?: string;
}

export function isKubeObject(value: unknown): value is KubeObject {
  return isFields(value) && typeof value.apiVersion === "string" && typeof value.kind === "string";
}

export function groupOf({ apiVersion }: { apiVersion: string }): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
}

export function versionOf({ apiVersion }: { apiVersion: string }): string {
  return apiVersion.slice(apiVersion.indexOf("/") + 1);
}

export function nameOf(object: KubeObject): string {
  return stringAt(object, "metadata", "name") ?? stringAt(object, "metadata", "generateName") ?? "";
}

export function namespaceOf(object: KubeObject): string | undefined {
  return stringAt(object, "metadata", "namespace");
}

export function labelsOf(object: KubeObject): Fields {
  return fieldsAt(object, "metadata", "labels");
}

export function annotationsOf(object: KubeObject): Fields {
  return fieldsAt(object, "metadata", "annotations");
}

/** The keys and values of a ConfigMap or Secret. */
export function dataOf(config: KubeObject): Fields {
  return { ...fieldsAt(config, "binaryData"), ...fieldsAt(config, "data"), ...fieldsAt(config, "stringData") };
}

export function is(object: KubeObject, group: string, kind: string): boolean {
  return object.kind === kind && groupOf(object) === group;
}

export function refOf(object: KubeObject): ObjectRef {
  return { group: groupOf(object), kind: object.kind, name: nameOf(object), namespace: namespaceOf(object) };
}

export function refKey({ group, kind, namespace, name }: ObjectRef): string {
  return `${group}/${kind}/${namespace ?? ""}/${name}`;
}

/** `ServiceMonitor lantern/metrics` */
export function showRef({ kind, namespace, name }: ObjectRef): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

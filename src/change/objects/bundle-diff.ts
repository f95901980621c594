import { isDeepStrictEqual } from "node:util";
import { needsOf } from "../../kube/needs.ts";
import { nameOf, type ObjectRef, refKey, refOf } from "../../kube/object.ts";
import { isLongRunning } from "../../kube/workload.ts";
import type { Manifest } from "../../render/bundle.ts";
import { groupBy, once, uniqueBy } from "../../repo/collections.ts";
import { fieldsAt } from "../../repo/data.ts";
import type { ObjectChange } from "../change.ts";
import { concealer } from "./conceal.ts";
import { differingFields, type FieldDifference } from "./fields.ts";
import { fixedRef, pairObjects } from "./pair-objects.ts";

/** What happens to one object of one bundle. */
export interface ObjectDifference extends Pick<ObjectChange, "action" | "ref" | "renamedFrom" | "restarts"> {
  before?: Manifest;
  after?: Manifest;
  /** Secret values are Concealed, and a name that only gets a new hash does not count. */
  fields: readonly FieldDifference[];
}

export function differingObjects(base: readonly Manifest[], head: readonly Manifest[]): ObjectDifference[] {
  const { pairs, removed, added } = pairObjects(base, head);
  const hashed = [...pairs.filter((pair) => pair.every(isHashed)).flat(), ...added.filter(isHashed)];
  const fixedNames = new Map(hashed.map((manifest) => [nameOf(manifest.object), fixedRef(manifest).name]));
  const conceal = concealer((text) => fixedNames.get(text) ?? text);
  const comparable = ({ object }: Manifest): object => conceal(object) as object;
  const consumers = once(() => consumersIn(pairs.map(([, after]) => after)));

  const edited = pairs.flatMap(([before, after]): ObjectDifference[] => {
    if (isDeepStrictEqual(before.object, after.object)) return [];
    const [from, ref] = [fixedRef(before), fixedRef(after)];
    const fields = differingFields(comparable(before), comparable(after));
    const isRehashed = isHashed(after) && nameOf(before.object) !== nameOf(after.object);
    const restarts = isRehashed ? (consumers().get(refKey(refOf(after.object))) ?? []) : [];
    if (refKey(from) === refKey(ref)) {
      return fields.length > 0 ? [{ action: "changed", ref, before, after, fields, restarts }] : [];
    }
    const others = fields.filter(({ path }) => path !== "metadata.name" && path !== "metadata.namespace");
    return [{ action: "renamed", ref, renamedFrom: from, before, after, fields: others, restarts }];
  });

  return [
    ...removed.map(
      (before): ObjectDifference => ({ action: "removed", ref: fixedRef(before), before, fields: [], restarts: [] }),
    ),
    ...edited,
    ...added.map((after): ObjectDifference => {
      const fields = base.length > 0 ? contentOf(comparable(after)) : [];
      return { action: "added", ref: fixedRef(after), after, fields, restarts: [] };
    }),
  ];
}

function isHashed({ generator }: Manifest): boolean {
  return generator?.hash === "added";
}

/** A new object's fields, less those that its heading gives. */
function contentOf(object: object): FieldDifference[] {
  const { apiVersion: _, kind: __, metadata: ___, ...body } = fieldsAt(object);
  return Object.entries(body).map(([path, after]) => ({ path, before: undefined, after }));
}

/** From each ConfigMap or Secret to the long-running workloads whose Pod templates name it. */
function consumersIn(manifests: readonly Manifest[]): Map<string, ObjectRef[]> {
  const uses = manifests
    .filter(({ object }) => isLongRunning(object))
    .flatMap(({ object }) => {
      const workload = refOf(object);
      const keys = needsOf(object).map(({ ref }) => refKey({ ...ref, namespace: workload.namespace }));
      return uniqueBy(keys, (key) => key).map((key) => ({ key, workload }));
    });
  return new Map(
    Array.from(
      groupBy(uses, ({ key }) => key),
      ([key, group]) => [key, group.map(({ workload }) => workload)],
    ),
  );
}

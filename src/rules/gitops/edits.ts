import { namesKind } from "../../plan/gitops/steps.ts";
import type { StepOf, Target } from "../../plan/plan.ts";
import type { Facts, Placed, Run } from "../../replay/facts.ts";
import { groupBy, remember } from "../../repo/collections.ts";
import type { FieldPath } from "../../repo/data.ts";
import { isKnown } from "../../repo/unknown.ts";

/** A script's edit of one named object. */
export interface NamedEdit {
  run: Run;
  step: StepOf<"edit">;
  target: Target & { name: string };
}

export function namedEditsOf(run: Run): NamedEdit[] {
  return run.steps.flatMap((step) =>
    step.kind === "edit"
      ? step.targets.flatMap(({ name, ...rest }) =>
          name && isKnown(name) ? [{ run, step, target: { ...rest, name } }] : [],
        )
      : [],
  );
}

const indexes = new WeakMap<object, Map<string, Placed[]>>();

/**
 * The object as the repository defines it: what this run has applied by then, or else, on a cluster that the run neither
 * creates nor hands to a controller, what any other plan applies. Only a controller's objects count unless `anyApplier`.
 */
export function definitionsOf({ run, step, target }: NamedEdit, facts: Facts, anyApplier = false): Placed[] {
  const matching = (owner: object, all: () => readonly Placed[]): Placed[] =>
    (remember(indexes, owner, () => groupBy(all(), ({ ref }) => ref.name)).get(target.name) ?? []).filter(
      ({ ref }) =>
        namesKind(target.kind, ref.kind) &&
        (!target.namespace || !ref.namespace || !isKnown(target.namespace) || target.namespace === ref.namespace),
    );
  const own = matching(run, () => run.placed);
  if (own.length > 0 || run.creation || run.applies.some((applied) => applied.step.owner))
    return own.filter((placed) => ["before", "parallel"].includes(run.order(placed.step, step)));
  const all = matching(facts, () => facts.runs.flatMap(({ placed }) => placed));
  const managed = all.filter((item) => item.step.owner || item.step.applier === "cvo");
  // Where overlays differ, it is not known which of them the script is meant for.
  const agree = (): boolean => new Set(all.map(shapeOf)).size <= 1;
  return anyApplier && managed.length === 0 && agree() ? all : managed;
}

/** Labels, annotations and the count of replicas have no bearing on what a patch does to a list. */
function shapeOf({ object }: Placed): string {
  return JSON.stringify(object, (key, value) =>
    /^(?:labels|annotations|replicas)$/.test(key) && !Array.isArray(value) ? undefined : value,
  );
}

/** The steps of a JSON pointer. */
export function pointerPath(pointer: string): FieldPath {
  return pointer
    .split("/")
    .slice(1)
    .map((part) => (/^\d+$/.test(part) ? Number(part) : part.replaceAll("~1", "/").replaceAll("~0", "~")));
}

import { isDeepStrictEqual } from "node:util";
import { nameOf } from "../../kube/object.ts";
import type { Bundle } from "../../render/bundle.ts";
import { splitImage } from "../../render/kustomize/edits.ts";
import type { FieldDifference } from "../objects/fields.ts";
import type { ComparedBundle } from "../objects/summarise.ts";
import { isLocal, isMetadataKey } from "./local.ts";

/** Whether the bundle changes in a way that the findings of other bundles may depend on. */
export function reachesFar({ base, head, differences }: ComparedBundle): boolean {
  if (!base || !head || !differences.every(isLocal)) return true;
  const [before, after] = [base, head].map(({ manifests, gaps, failure }) =>
    JSON.stringify([
      manifests.map(({ file, object, generator }) => [file, object.kind, generator?.hash, generator?.name]),
      manifests.map(({ object, generator }) => generator?.fixedName ?? nameOf(object)),
      gaps.map(({ reason, address, groups }) => [reason, address, groups]),
      failure?.message,
    ]),
  );
  return before !== after;
}

/**
 * Most changes only give a new tag, size or annotation. No step or controller makes a fault of such a value that the
 * bundle would not show by itself.
 */
export function isRoutine(bundle: ComparedBundle): boolean {
  const { base, head, differences } = bundle;
  const overridesOf = (side?: Bundle): string[] | undefined => side?.overrides?.().map(({ id }) => id);
  return (
    !reachesFar(bundle) &&
    // Only a build with no gap or failure has overrides. Whether a new one matches may depend on a script's edits.
    head?.overrides !== undefined &&
    isDeepStrictEqual(overridesOf(base), overridesOf(head)) &&
    differences.every(({ fields }) => fields.every(isNewValue))
  );
}

/** Whether a field exists can depend on the version of the step's cluster, and a variable on the step's environment. */
function isNewValue({ path, before, after }: FieldDifference): boolean {
  if (!["string", "number"].includes(typeof after) || `${before} ${after}`.includes("$")) return false;
  if (path.endsWith(".image")) return splitImage(String(before)).name === splitImage(String(after)).name;
  return typeof before === typeof after || (before === undefined && (isMetadataKey(path) || path === "spec.replicas"));
}

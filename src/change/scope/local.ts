import { builtinKind } from "../../kube/builtin.ts";
import { nameOf } from "../../kube/object.ts";
import { at } from "../../repo/data.ts";
import type { ObjectDifference } from "../objects/bundle-diff.ts";
import type { FieldDifference } from "../objects/fields.ts";

// These lists name what is known to be harmless, so a field that a later rule reads costs time and never a finding.

const CONTAINER_FIELD =
  /\.(?:initC|c)ontainers\[[^\]]+\]\.(?:image|imagePullPolicy|args|command|resources|\w+Probe|env\[[^\]]+\]\.value)(?:$|[.[ ])/;
const PLAIN_VARIABLE = /\.(?:initC|c)ontainers\[[^\]]+\]\.env(?:\[[^\]]+\])?$/;
const POD_FIELD = /\.spec\.(?:nodeSelector|tolerations|affinity|topologySpreadConstraints|terminationGrace\w+)\b/;
/** Which release of a chart or an image. */
const RELEASE_FIELD = /^spec\.(?:chart\.spec\.version|ref\.(?:tag|digest)|values\.(?:.*\.)?(?:tag|digest))$/;
/** Its version and flags decide what an unset variable does in every other bundle. */
const FLUX_ITSELF = ["kustomize-controller", "flux-instance"];
const METADATA_KEY = /(?:^|\.)metadata\.(labels|annotations)(?:\.([\w-]+)|\["(.+)"\])$/;
/** Tools put their own keys under their own domains. */
const USERS_KEY =
  /^(?:(?:app\.kubernetes\.io|(?:[\w.-]+\.)?example\.\w+)\/)?(?!.*(?:sum|hash|sha|digest|secret|cert|config))[^/]+$/i;

/**
 * Whether a difference lies wholly in fields that are judged within their own object, such as an image or a limit. Then
 * no other bundle can gain or lose a finding by it, unless that bundle holds one of `handlesOf`.
 */
export function isLocal(difference: ObjectDifference): boolean {
  return difference.action === "changed" && difference.fields.every((field) => isLocalField(difference, field));
}

/** One label or annotation. */
export function isMetadataKey(path: string): boolean {
  return METADATA_KEY.test(path);
}

/** What changes of the things by which another bundle finds the object: label keys, and a name with a hash. */
export function handlesOf({ fields, before, after }: ObjectDifference): string[] {
  const names = [before, after].flatMap((side) => (side?.generator?.hash === "added" ? nameOf(side.object) : []));
  const labelKeys = fields.flatMap(({ path }) => {
    const [, map, plain, quoted] = METADATA_KEY.exec(path) ?? [];
    return map === "labels" ? [plain ?? quoted ?? ""] : [];
  });
  return names[0] === names[1] ? labelKeys : [...labelKeys, ...names];
}

function isLocalField({ ref, after: manifest }: ObjectDifference, { path, before, after }: FieldDifference): boolean {
  const [, , plain, quoted] = METADATA_KEY.exec(path) ?? [];
  if (plain ?? quoted) return USERS_KEY.test(plain ?? quoted ?? "");
  if (FLUX_ITSELF.includes(ref.name)) return false;
  // These may name the Service that a step before them sleeps for.
  if (/^(?:Job|Pod)$/.test(ref.kind) && /\.(?:args|command|env)\b/.test(path)) return false;
  if (/^(?:helm|source)\.toolkit\.fluxcd\.io$/.test(ref.group))
    return RELEASE_FIELD.test(path) && typeof before === "string" && typeof after === "string";
  if (!builtinKind(ref.group, ref.kind)) return false;
  if (path === "spec.replicas") return before !== 0 && after !== 0;
  if (/^(?:data|binaryData|stringData)[.[]/.test(path)) {
    return manifest?.generator?.hash === "added" && before !== undefined && after !== undefined;
  }
  if (PLAIN_VARIABLE.test(path)) return [before, after].flat().every((variable) => !at(variable, "valueFrom"));
  // Pod Security, which a Namespace elsewhere may turn on, forbids a probe of another host.
  if (path.includes("Probe") && /\bhost\b/.test(path + JSON.stringify([before, after]))) return false;
  // A reloading sidecar is known by its image.
  return (CONTAINER_FIELD.test(path) && !/reload/i.test(`${before} ${after}`)) || POD_FIELD.test(path);
}

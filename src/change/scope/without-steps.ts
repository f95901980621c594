// Whether a change can be judged with the deploy steps unread. These tests see only text, so they refuse in any doubt.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { payloadsOf } from "../../plan/gitops/cvo/payload.ts";
import { mayDeclare } from "../../plan/gitops/kinds.ts";
import type { KustomizeSource } from "../../render/bundle.ts";
import { isKustomizationFile, kustomizationFilesIn, readKustomization } from "../../render/kustomize/kustomization.ts";
import { unlessInvalid } from "../../render/written.ts";
import type { FileText } from "../../replay/catalog/texts.ts";
import { once } from "../../repo/collections.ts";
import { type Fields, listAt, stringAt } from "../../repo/data.ts";
import { textOrNothing } from "../../repo/repo.ts";
import type { FieldDifference } from "../objects/fields.ts";
import type { Side, Sides } from "../sides.ts";
import { isMetadataKey } from "./local.ts";
import { hasSuppressions } from "./scope.ts";

/** Any other field of a kustomization may act on what a script adds with `kustomize edit`. */
const ROUTINE_FIELDS = /^(?:images|replicas|commonAnnotations|labels|patches\w*)$/;
const PLACEHOLDER = /\$(?!patch\b)[{A-Za-z_]/;
const SETS_UP_FLUX = /flux\b.{0,200}\b(?:bootstrap|create)\b/i;
const MAY_SET_IMAGE = /\bedit[\s\\]+set[\s\\]+image\b|\b(?:kubectl|oc)\b.{0,200} patch /i;
/** All but the edits that keep every object and its name. */
const RESHAPES = /\bedit[\s\\]+(?:set[\s\\]+(?!image\b)|add[\s\\]+(?!patch\b)|remove[\s\\]+)\w/;

/** Only the overlays' kustomizations and patches change. A step might apply a base or a resource by itself. */
export function changesOnlyOverlays(sides: Sides, sources: readonly KustomizeSource[]): boolean {
  const { base, head, changed, isTouched } = sides;
  const kustomizations = sources.flatMap(({ dir }) => kustomizationFilesIn(head.repo, dir));
  const fieldsOn = (side: Side, path: string): Fields =>
    unlessInvalid(() => readKustomization(sides[side].repo, path).value) ?? {};
  const otherFields = (side: Side, path: string): unknown =>
    Object.entries(fieldsOn(side, path)).filter(([field]) => !ROUTINE_FIELDS.test(field));
  const own = new Set(kustomizations.flatMap((path) => [path, ...patchFilesOf(path, fieldsOn("head", path))]));
  return (
    [...changed].every(
      (path) =>
        own.has(path) &&
        [base, head].every(({ repo }) => repo.kindOf(path) === "file" && repo.realPath(path) === path) &&
        !hasSuppressions(sides, path),
    ) &&
    kustomizations.every((path) => isDeepStrictEqual(otherFields("base", path), otherFields("head", path))) &&
    sources.every(
      (source) =>
        isDeepStrictEqual(base.renderer.inputsOf(source), head.renderer.inputsOf(source)) &&
        head.renderer
          .kustomizationsOf(source)
          .slice(1)
          .every((dir) => !isTouched({ kind: "kustomize", dir })),
    )
  );
}

function patchFilesOf(kustomization: string, fields: Fields): string[] {
  const entries = ["patches", "patchesJson6902", "patchesStrategicMerge"].flatMap((field) => listAt(fields, field));
  return entries.map((entry) => posix.join(kustomization, "..", stringAt(entry, "path") ?? String(entry)));
}

/** Whether a step or a controller may fill in, rename or take away the overlays' objects, or use a changed patch. */
export function stepsMayInterfere(
  { head: { repo, renderer }, changed }: Sides,
  sources: readonly KustomizeSource[],
  texts: readonly FileText[],
): boolean {
  const patches = [...changed].filter((path) => !isKustomizationFile(path)).map((path) => posix.basename(path));
  const interferes = ({ path, text }: FileText): boolean =>
    mayDeclare(text) ||
    SETS_UP_FLUX.test(text) ||
    RESHAPES.test(text) ||
    (!isKustomizationFile(path) && !changed.has(path) && patches.some((name) => text.includes(name)));
  return (
    sources.some((source) =>
      [...renderer.inputsOf(source)].some((path) => PLACEHOLDER.test(textOrNothing(repo, path))),
    ) ||
    texts.some((file) => mayBeRun(file) && interferes(file)) ||
    payloadsOf(repo).length > 0
  );
}

/** The fields that are right or wrong by themselves. A request, say, is wrong beside a limit that a step patches in. */
export function fieldsBeyondSteps(texts: readonly FileText[]): (field: FieldDifference) => boolean {
  const setsImages = once(() => texts.some((file) => mayBeRun(file) && MAY_SET_IMAGE.test(file.text)));
  return ({ path }) => isMetadataKey(path) || path === "spec.replicas" || (path.endsWith(".image") && !setsImages());
}

function mayBeRun({ path }: FileText): boolean {
  return !path.endsWith(".md");
}

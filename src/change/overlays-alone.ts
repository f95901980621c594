import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { impliedPlans } from "../check/implied.ts";
import type { Survey } from "../check/survey.ts";
import { payloadsOf } from "../plan/gitops/cvo/payload.ts";
import { mayDeclare } from "../plan/gitops/kinds.ts";
import { scriptReader } from "../plan/scripts.ts";
import type { BundleSource } from "../render/bundle.ts";
import { KUSTOMIZATION_FILES, readKustomization } from "../render/kustomize/kustomization.ts";
import { unlessInvalid } from "../render/written.ts";
import { deployTexts, type FileText, isCatalogFile } from "../replay/catalog/texts.ts";
import { listFiles } from "../repo/files.ts";
import type { Repo } from "../repo/repo.ts";
import { compareBundles } from "./bundles.ts";
import { paired, type Surveys, sourcesOf } from "./plans.ts";
import { catalogChanges } from "./scope/catalog.ts";
import { labelKeysOf } from "./scope/local.ts";
import { isRoutine } from "./scope/reach.ts";
import { hasSuppressions } from "./scope/scope.ts";
import { type Side, type Sides, touchedOverlays } from "./sides.ts";

/** Any other field of a kustomization may act on what a script adds with `kustomize edit`. */
const ROUTINE_FIELDS = /^(?:images|replicas|commonAnnotations|labels|patches\w*|\w+Generator)$/;

/**
 * The changed overlays as if no step applied them, if the change is routine and reaches nothing else. The scripts, which
 * can take far longer to read than the overlays take to build, then need not be read.
 */
export async function overlaysAlone(sides: Sides): Promise<Surveys | undefined> {
  const sources = sides.changed.size > 0 ? touchedOverlays(sides) : [];
  if (sources.length === 0 || !staysWithin(sides, sources)) return undefined;
  const texts = textsOf(sides.head.repo);
  const others = texts.filter(({ path }) => !sides.changed.has(path));
  if (mayHaveController(sides.head.repo, texts) || isNamedElsewhere(sides, others)) return undefined;

  const surveyOf = (side: Side): Survey => ({
    plans: impliedPlans(sides[side], []).filter((plan) => sourcesOf(plan).some(sides.isTouched)),
    skipped: [],
  });
  const surveys = paired(surveyOf("base"), surveyOf("head"), true);
  if (surveys.pairs.length !== sources.length || surveys.pairs.some(({ isEdited }) => isEdited)) return undefined;
  const compared = await compareBundles(sides, surveys.pairs);
  if (!compared.every(isRoutine)) return undefined;

  const labelKeys = new Set(compared.flatMap(({ differences }) => differences.flatMap(labelKeysOf)));
  const tests = [
    ...catalogChanges(sides).map(({ asks }) => asks),
    ...Array.from(labelKeys, (key) => (text: string) => text.includes(key)),
  ];
  return tests.some((test) => others.some(({ text }) => test(text))) ? undefined : surveys;
}

/** Only the overlays' own files change, and no base, which a step might apply by itself. */
function staysWithin(sides: Sides, sources: readonly BundleSource[]): boolean {
  const { base, head, changed, isTouched } = sides;
  const inputs = new Set(sources.flatMap((source) => [...head.renderer.inputsOf(source)]));
  const otherFields = (side: Side, path: string): unknown =>
    Object.entries(unlessInvalid(() => readKustomization(sides[side].repo, path).value) ?? {}).filter(
      ([field]) => !ROUTINE_FIELDS.test(field),
    );
  return (
    [...changed].every(
      (path) =>
        inputs.has(path) &&
        [base, head].every(({ repo }) => repo.kindOf(path) === "file" && repo.realPath(path) === path) &&
        !hasSuppressions(sides, path) &&
        (!isKustomization(path) || isDeepStrictEqual(otherFields("base", path), otherFields("head", path))),
    ) &&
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

function isKustomization(path: string): boolean {
  return KUSTOMIZATION_FILES.includes(posix.basename(path));
}

/** Every manifest and script. */
function textsOf(repo: Repo): FileText[] {
  const isScript = (path: string): boolean => unlessInvalid(() => scriptReader.owns(repo, path)) === true;
  const paths = listFiles(repo).files.filter((path) => isCatalogFile(path) || isScript(path));
  return deployTexts(repo, paths);
}

/** A controller patches what it applies and fills in variables, and scripts' edits are judged against its objects. */
function mayHaveController(repo: Repo, texts: readonly FileText[]): boolean {
  const setsOneUp = ({ path, text }: FileText): boolean =>
    !path.endsWith(".md") && (mayDeclare(text) || /flux\W* bootstrap|FLUX\W* bootstrap/.test(text));
  return texts.some(setsOneUp) || payloadsOf(repo).length > 0;
}

/** A step may apply such a file as it is, or take values from it. */
function isNamedElsewhere({ changed }: Sides, texts: readonly FileText[]): boolean {
  const names = [...changed].filter((path) => !isKustomization(path)).map((path) => posix.basename(path));
  return texts.some(({ path, text }) => !isKustomization(path) && names.some((name) => text.includes(name)));
}

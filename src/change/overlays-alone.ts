import { impliedPlans } from "../check/implied.ts";
import type { Survey } from "../check/survey.ts";
import { scriptReader } from "../plan/scripts.ts";
import { unlessInvalid } from "../render/written.ts";
import { deployTexts, type FileText, isCatalogFile } from "../replay/catalog/texts.ts";
import { listFiles } from "../repo/files.ts";
import type { Repo } from "../repo/repo.ts";
import { compareBundles } from "./bundles.ts";
import { paired, type Surveys, sourcesOf } from "./plans.ts";
import { catalogChanges, toggledFolders } from "./scope/catalog.ts";
import { handlesOf } from "./scope/local.ts";
import { isRoutine } from "./scope/reach.ts";
import { changesOnlyOverlays, fieldsBeyondSteps, stepsMayInterfere } from "./scope/without-steps.ts";
import { type Side, type Sides, touchedOverlays } from "./sides.ts";

/**
 * The changed overlays as if no step applied them, if no step could make a difference to what the change does. The
 * scripts, which can take far longer to read than the overlays take to build, then need not be read.
 */
export async function overlaysAlone(sides: Sides): Promise<Surveys | undefined> {
  const sources = touchedOverlays(sides);
  if (sources.length === 0 || !changesOnlyOverlays(sides, sources)) return undefined;
  const texts = textsOf(sides.head.repo);
  if (stepsMayInterfere(sides, sources, texts)) return undefined;

  const surveyOf = (side: Side): Survey => ({
    plans: impliedPlans(sides[side], []).filter((plan) => sourcesOf(plan).some(sides.isTouched)),
    skipped: [],
  });
  const surveys = paired(surveyOf("base"), surveyOf("head"), true);
  if (surveys.pairs.length !== sources.length || surveys.pairs.some(({ isEdited }) => isEdited)) return undefined;
  const compared = await compareBundles(sides, surveys.pairs);
  const differences = compared.flatMap((bundle) => bundle.differences);
  const isBeyondSteps = fieldsBeyondSteps(texts);
  if (!compared.every(isRoutine) || !differences.every(({ fields }) => fields.every(isBeyondSteps))) return undefined;

  const handles = new Set(differences.flatMap(handlesOf));
  // One changed overlay may select by another's label.
  if ((handles.size > 0 && sources.length > 1) || toggledFolders(sides).length > 0) return undefined;
  const tests = [
    ...catalogChanges(sides).map(({ asks }) => asks),
    ...Array.from(handles, (handle) => (text: string) => text.includes(handle)),
  ];
  const others = texts.filter(({ path }) => !sides.changed.has(path));
  return tests.some((test) => others.some(({ text }) => test(text))) ? undefined : surveys;
}

/** Every manifest and script. */
function textsOf(repo: Repo): FileText[] {
  const isScript = (path: string): boolean => unlessInvalid(() => scriptReader.owns(repo, path)) === true;
  const paths = listFiles(repo).files.filter((path) => isCatalogFile(path) || isScript(path));
  return deployTexts(repo, paths);
}

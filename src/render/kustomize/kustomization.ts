import { posix } from "node:path";
import { type Fields, isFields } from "../../repo/data.ts";
import { perFile } from "../../repo/per-file.ts";
import type { Repo } from "../../repo/repo.ts";
import { mapFile, startOf } from "../../repo/span.ts";
import { YamlError } from "../parse.ts";
import { type Written, writtenDocuments } from "../written.ts";

export const KUSTOMIZATION_FILES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

export function isKustomizationFile(path: string): boolean {
  return KUSTOMIZATION_FILES.includes(posix.basename(path));
}

/** Whether a kustomization's text may give an object a name that none of its files holds. */
export function mayRename(text: string): boolean {
  return /name(?:Prefix|Suffix)/.test(text);
}

export interface Kustomization extends Written<Fields> {
  dir: string;
  file: string;
}

export const FIELDS = `apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels labels
  commonAnnotations patchesStrategicMerge patchesJson6902 patches images imageTags replacements replicas vars sortOptions
  resources components crds bases configMapGenerator secretGenerator helmGlobals helmCharts helmChartInflationGenerator
  generatorOptions configurations generators transformers validators buildMetadata`.split(/\s+/);

export const INNER_FIELDS = `name path paths patch target files env envs literals behavior options disableNameSuffixHash
  targetFilePath newName newTag digest count pairs group version labelSelector annotationSelector repo releaseName
  valuesFile additionalValuesFiles valuesInline valuesLocal chartHome configHome debug chartName chartVersion chartRepoUrl
  values valuesMerge source targets select reject fieldPath fieldPaths includeSelectors includeTemplates`.split(/\s+/);

/** Their keys are the user's own. */
const FREE_MAPS = new Set(
  "commonLabels commonAnnotations labels annotations pairs valuesInline valuesLocal openapi".split(" "),
);

const fold = (key: string): string => key.toUpperCase().toLowerCase();
const SPELLINGS = new Map([...FIELDS, ...INNER_FIELDS].map((field) => [fold(field), field]));

/** kustomize ignores the case of a field's name, so `Resources` must not get past us. */
export function respell(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(respell);
  if (!isFields(value)) return value;
  return Object.fromEntries(
    // A quoted `<<` is no merge key here, but may become one when kustomize prints it and reads it again.
    Object.entries(value)
      .filter(([key]) => key !== "<<")
      .map(([written, child]) => {
        const key = SPELLINGS.get(fold(written)) ?? written;
        return [key, FREE_MAPS.has(key) && isFields(child) ? child : respell(child)];
      }),
  );
}

export function kustomizationFilesIn(repo: Repo, dir: string): string[] {
  return KUSTOMIZATION_FILES.map((name) => posix.join(dir, name)).filter((path) => repo.kindOf(path) === "file");
}

/** Throws InputError. */
export const readKustomization = perFile((text, file): Kustomization => {
  const [first] = writtenDocuments(mapFile(file, text));
  const value = respell(first?.value ?? {});
  if (!isFields(value)) throw new YamlError(startOf(file), "a kustomization must be a map of fields");
  return { dir: posix.dirname(file), file, value, locate: first?.locate ?? (() => startOf(file)) };
});

/**
 * kustomize is given what we parsed, never the user's own text, so it cannot find a reference that we did not see. Go's
 * parser refuses some characters that JSON leaves unescaped.
 */
export function serialise(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

import { posix } from "node:path";
import { once, remember } from "../../repo/collections.ts";
import { type StagedFile, staged } from "../stage.ts";
import type { Job } from "../workshop.ts";
import { KUSTOMIZATION_FILES, serialise } from "./kustomization.ts";
import MERGE_KEYS from "./merge-keys.json" with { type: "json" };

/** The releases whose built-in schema merge-keys.json was cut from, as kustomize and kubectl print them. */
const KNOWN_RELEASE = /^(?:Kustomize Version: )?v5\.[0-8]\.\d+$/m;
const SCHEMA_FILE = ".deploylint-merge-keys";

const SIGNS = {
  patches: ['"patches":[', '"patchesStrategicMerge":[', "PatchTransformer", "PatchStrategicMergeTransformer"],
  // A kustomization may bring a schema, and a comment may refer to any part of the built-in one.
  needsFullSchema: ['"openapi":', "#/definitions/io.k8s."],
};

const schema = once(() => staged(JSON.stringify(MERGE_KEYS)));
const signs = new WeakMap<StagedFile, string[]>();

/**
 * For a strategic patch, kustomize first loads all of Kubernetes' schema, which takes longer than most builds. It only
 * looks up which lists merge, and by what key. So it is handed just that part, and prints the same.
 */
export async function withMergeKeys(job: Job): Promise<Job> {
  const found = new Set([...job.files.values()].flatMap(signsIn));
  if (!found.has("patches") || found.has("needsFullSchema")) return job;
  if (!KNOWN_RELEASE.test(await job.tools[0].version())) return job;
  const dir = job.args[1] as string;
  const files = new Map(job.files).set(posix.join(dir, SCHEMA_FILE), schema());
  for (const path of KUSTOMIZATION_FILES.map((name) => posix.join(dir, name))) {
    const fields = files.get(path)?.content;
    if (fields) files.set(path, staged(serialise({ ...JSON.parse(String(fields)), openapi: { path: SCHEMA_FILE } })));
  }
  return { ...job, files };
}

function signsIn(file: StagedFile): string[] {
  return remember(signs, file, () =>
    Object.entries(SIGNS).flatMap(([sign, texts]) => (texts.some((text) => file.content.includes(text)) ? sign : [])),
  );
}

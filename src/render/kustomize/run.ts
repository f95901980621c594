import { posix } from "node:path";
import { isKubeObject, type KubeObject } from "../../kube/object.ts";
import { memoised, remember } from "../../repo/collections.ts";
import type { Fields } from "../../repo/data.ts";
import type { Repo } from "../../repo/repo.ts";
import { mapFile } from "../../repo/span.ts";
import { parseDocument, refuseAliasBomb } from "../parse.ts";
import type { SchemaStubs } from "../schema-stubs.ts";
import { type StagedFile, staged } from "../stage.ts";
import { isKubectl, type Tool, type Workshop } from "../workshop.ts";
import { createBatcher, type Execute } from "./batch.ts";
import type { Closure } from "./closure.ts";
import { serialise } from "./kustomization.ts";
import { finalFields } from "./layer.ts";
import { withMergeKeys } from "./merge-keys.ts";
import { withPatchedSchemas } from "./patched-schemas.ts";
import type { FileUse } from "./references.ts";

export interface Rendered {
  object: KubeObject;
  /** The object with its variables filled in. */
  rewritten(substitute: (text: string) => string): KubeObject;
}

export type Built = { documents: Rendered[] } | { error: string } | { limit: string };

/** Fields to give kustomize in place of a layer's own, by folder. */
export type Adjustments = ReadonlyMap<string, Fields>;

/** Throws InputError for a file that is past a limit. */
export type Kustomize = (closure: Closure, adjustments: Adjustments) => Promise<Built>;

/** The scratch tree's folder for the top of the repository. */
export const TOP = "deploylint-repo";

/** By their text. Two revisions of a repository share them, as they share their stubs. */
const objectsFor = memoised((_: SchemaStubs) => new Map<string, KubeObject | undefined>());

export function createKustomize(workshop: Workshop, stubs: SchemaStubs): Kustomize {
  const execute: Execute = async (job) => workshop.execute(await withMergeKeys(job));
  const batched = createBatcher(execute);
  const copies = new WeakMap<Repo, Map<string, StagedFile>>();
  const made = new WeakMap<object, StagedFile>();
  const objects = objectsFor(stubs);

  function stagedFile(repo: Repo, path: string, use: FileUse, isLight: boolean): StagedFile {
    if (use.role === "made") return remember(made, use, () => staged(use.content));
    const form = use.role === "resource" && isLight ? "light" : use.role === "data" ? "data" : "whole";
    return remember(
      remember(copies, repo, () => new Map<string, StagedFile>()),
      `${form} ${path}`,
      () => {
        const bytes = repo.bytes(path);
        if (form === "data") return staged(bytes);
        const text = bytes.toString();
        const light = form === "light" ? stubs.takeOut(text) : text;
        refuseAliasBomb(mapFile(path, light));
        return staged(light === text ? bytes : light);
      },
    );
  }

  /** Identical text gives the same object, so that whatever is worked out about it is worked out once. */
  function objectOf(text: string, file: string): KubeObject | undefined {
    return remember(objects, text, () => {
      const object = parseDocument({ text, spanAt: () => ({ file, line: 1, column: 1 }) });
      return isKubeObject(object) && stubs.putBack(object, text) ? object : undefined;
    });
  }

  async function build(closure: Closure, adjustments: Adjustments, isLight: boolean): Promise<Built | undefined> {
    const { repo, root } = closure;
    const layers = [...closure.layers.values()];
    const files = new Map<string, StagedFile>();
    const place = (path: string): string => posix.join(TOP, repo.prefix, path);
    const isReachedInto = withPatchedSchemas(closure);
    let hasStubs = false;
    for (const layer of layers) {
      for (const [path, use] of layer.files) {
        const file = stagedFile(repo, path, use, isLight && !isReachedInto(layer, path));
        hasStubs ||= use.role === "resource" && typeof file.content === "string";
        files.set(place(path), file);
      }
    }
    for (const { kustomization, fields } of layers) {
      const given = adjustments.get(kustomization.dir) ?? fields;
      files.set(
        place(kustomization.file),
        remember(made, given, () => staged(serialise(finalFields(given)))),
      );
    }
    const kustomize = await workshop.kustomize();
    const helm = layers.some(({ charts }) => charts.length > 0) ? await workshop.helm() : undefined;
    const args = [isKubectl(kustomize.path) ? "kustomize" : "build", place(root.kustomization.dir)];
    if (layers.some(({ outsideRoot }) => outsideRoot)) args.push("--load-restrictor", "LoadRestrictionsNone");
    if (helm) args.push("--enable-helm", "--helm-command", helm.path);
    const tools: [Tool, ...Tool[]] = helm ? [kustomize, helm] : [kustomize];
    const result = await workshop.run({ tools, args, files, isRemote: closure.isRemote, isAlone: !!helm }, (job) =>
      // A build with adjustments is likely to fail, and would take its whole batch with it.
      adjustments.size > 0 ? execute(job) : batched(job, closure, place(root.kustomization.file)),
    );
    if (!("output" in result)) return hasStubs && "error" in result ? undefined : result;

    const { file } = root.kustomization;
    const documents: Rendered[] = [];
    for (const text of result.output.split(/^---\n/m)) {
      if (text.trim() === "") continue;
      const object = objectOf(text, file);
      if (object) documents.push({ object, rewritten: (substitute) => objectOf(substitute(text), file) ?? object });
      else if (hasStubs) return undefined;
    }
    return { documents };
  }

  return async (closure, adjustments) =>
    (await build(closure, adjustments, true)) ?? ((await build(closure, adjustments, false)) as Built);
}

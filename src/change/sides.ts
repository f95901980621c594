import { posix } from "node:path";
import { type CheckOptions, type Project, withProject } from "../check/project.ts";
import type { BundleSource, KustomizeSource, Renderer } from "../render/bundle.ts";
import { once, remember } from "../repo/collections.ts";
import { CONFIG_FILES, readConfig } from "../repo/config.ts";
import { FatalError, skipFor } from "../repo/errors.ts";
import type { Repo } from "../repo/repo.ts";
import { textOrNothing } from "../repo/repo.ts";
import { RULE_NAMES } from "../rules/index.ts";
import { openRevisions, type Revisions } from "./revisions.ts";

export interface ChangeOptions extends CheckOptions {
  /** A branch, tag or commit. */
  base: string;
}

export type Side = "base" | "head";

/** The checked folder before and after a change. */
export interface Sides extends Pick<Revisions, "commit" | "changed" | "skipped">, Record<Side, Project> {
  /** Whether this path's content, listing or absence differs, through symlinks too. */
  differs(path: string): boolean;
  /** Whether anything that this source reads differs. Runs no program. */
  isTouched(source: BundleSource): boolean;
}

/** Opens both revisions for as long as `use` runs. What the change does not touch is built once, for both. */
export async function withSides<T>(options: ChangeOptions, use: (sides: Sides) => Promise<T>): Promise<T> {
  const revisions = await openRevisions(options.dir, options.base, options.workTree);
  const baseRepo = await withUsableConfig(revisions);
  return withProject(
    options,
    (head) => withProject(options, (base) => use(sidesOf(revisions, base, head)), baseRepo),
    revisions.head,
  );
}

/** The overlays that no other includes, and that the change touches or adds. */
export function touchedOverlays({ head, isTouched }: Sides): KustomizeSource[] {
  return head.renderer.topLevelOverlays().filter(isTouched);
}

/** A change that repairs the configuration must be able to pass, so a base with a broken one gets the head's. */
async function withUsableConfig({ base }: Revisions): Promise<Repo> {
  const repo = base();
  try {
    const { cluster } = await readConfig(repo, RULE_NAMES);
    if (!cluster?.crds?.some((path) => repo.realPath(path) === undefined)) return repo;
  } catch (error) {
    if (!(error instanceof FatalError)) throw error;
  }
  return base(CONFIG_FILES);
}

function sidesOf({ commit, changed, skipped }: Revisions, base: Project, head: Project): Sides {
  const known = new Map<string, boolean>();
  const differs = (path: string): boolean =>
    remember(known, path, () => pathDiffers(base.repo, head.repo, changed, path));
  const touched = new WeakMap<BundleSource, boolean>();
  // If nothing that the head's build reads differs, the base's build reads the very same.
  const isTouched = (source: BundleSource): boolean =>
    remember(touched, source, () => [...head.renderer.inputsOf(source)].some(differs));
  const isShared = (source: BundleSource): boolean =>
    source.kind !== "inline" &&
    !isTouched(source) &&
    !(source.kind === "kustomize" && source.overlay && differs(source.overlay.locate([]).file));
  const renderer: Renderer = {
    ...base.renderer,
    render: (source) => (isShared(source) ? head : base).renderer.render(source),
    inputsOf: (source) => (isTouched(source) ? base : head).renderer.inputsOf(source),
    topLevelOverlays: once(() =>
      (keepsOverlays(base, head, changed, isTouched) ? head : base).renderer.topLevelOverlays(),
    ),
  };
  return { commit, changed, skipped, head, base: { ...base, renderer }, differs, isTouched };
}

/** Whether the same kustomizations include the same things, which spares reading every one of them a second time. */
function keepsOverlays(
  base: Project,
  head: Project,
  changed: ReadonlySet<string>,
  isTouched: Sides["isTouched"],
): boolean {
  const kustomizations = [...changed].filter((path) => /kustomization[^/]*$/i.test(path));
  const sources = [
    ...kustomizations.map((path): KustomizeSource => ({ kind: "kustomize", dir: posix.dirname(path) })),
    ...head.renderer.topLevelOverlays().filter(isTouched),
  ];
  const shapeOf = ({ repo, renderer }: Project): string =>
    JSON.stringify([
      [...changed].map((path) => [repo.realPath(path), path.endsWith(".gitignore") && textOrNothing(repo, path)]),
      kustomizations.map((path) => textOrNothing(repo, path).match(/\b(?:kind|apiVersion|helm\w+)\b.*/g)),
      sources.map((source) => [...renderer.inputsOf(source)]),
    ]);
  return shapeOf(base) === shapeOf(head);
}

function pathDiffers(base: Repo, head: Repo, changed: ReadonlySet<string>, path: string): boolean {
  try {
    const real = head.realPath(path);
    if (real !== base.realPath(path) || changed.has(real ?? posix.normalize(path))) return true;
    return head.kindOf(path) === "directory" && head.list(path).join("/") !== base.list(path).join("/");
  } catch (error) {
    skipFor(error);
    return true;
  }
}

import { posix } from "node:path";
import { withoutCredentials } from "../repo/address.ts";
import { memoised, once, remember } from "../repo/collections.ts";
import { skipFor } from "../repo/errors.ts";
import type { Repo } from "../repo/repo.ts";
import { showUnknown } from "../repo/unknown.ts";
import { distrust } from "../tools/environment.ts";
import { isGenerated } from "./absence.ts";
import type { Bundle, BundleSource, Contents, Renderer, RenderOptions } from "./bundle.ts";
import { expandPaths, renderFiles, renderInline } from "./files.ts";
import { prepareChart, renderChart } from "./helm/render.ts";
import { createKustomizeRenderer } from "./kustomize/build.ts";
import { closureOf, inputsOfClosure } from "./kustomize/closure.ts";
import { topLevelOverlays } from "./kustomize/overlays.ts";
import { openWorkshop } from "./workshop.ts";
import { unlessInvalid } from "./written.ts";

export function createRenderer(repo: Repo, options: RenderOptions): Renderer {
  distrust(repo.top);
  const workshop = openWorkshop(options);
  const renderKustomization = createKustomizeRenderer(repo, workshop);
  const bundles = new Map<string, Promise<Bundle>>();
  const inputs = new Map<string, ReadonlySet<string>>();

  const included = new WeakMap<ReadonlySet<string>, string[]>();

  async function contentsOf(source: BundleSource): Promise<Contents> {
    switch (source.kind) {
      case "kustomize":
        return renderKustomization(source);
      case "helm":
        return renderChart(repo, source, workshop);
      case "files":
        return renderFiles(repo, source);
      case "inline":
        return renderInline(repo, source);
      case "objects":
        return {
          manifests: source.objects.map((object) => ({ object, file: source.span.file, locate: () => source.span })),
          gaps: [],
        };
      case "remote": {
        const address = withoutCredentials(source.address);
        return {
          manifests: [],
          gaps: [{ span: source.span, address, reason: `${showUnknown(address)} is not in the repository` }],
        };
      }
      case "unknown":
        return { manifests: [], gaps: [{ span: source.span, reason: source.reason, groups: source.groups }] };
    }
  }

  const inputsOf = memoised(
    (source: BundleSource): ReadonlySet<string> =>
      remember(
        inputs,
        keyOf({ ...source, generated: undefined, rewrite: undefined }),
        () => new Set(unlessInvalid(() => readBy(repo, source)) ?? [pathOf(source) ?? "."]),
      ),
  );

  const kustomizationsOf = (source: BundleSource): string[] =>
    source.kind === "kustomize" ? [...closureOf(repo, source).layers.keys()] : [];

  /** Without what cannot matter to it, so that steps which differ only in that share one bundle. */
  function essence(source: BundleSource): BundleSource {
    const generated = source.generated?.filter((written) => meets(inputsOf(source))(written));
    if (source.kind !== "kustomize" || !source.edits?.length) return { ...source, generated };
    const folders = remember(included, inputsOf(source), () => kustomizationsOf(source));
    return {
      ...source,
      generated,
      edits: source.edits.filter(({ dir }) => folders.includes(repo.realPath(dir) ?? dir)),
    };
  }

  return {
    render: memoised((source: BundleSource) =>
      remember(bundles, keyOf(essence(source)), async () => ({
        source,
        path: pathOf(source),
        ...(await contentsOf(source).catch((error) => ({ manifests: [], gaps: [skipFor(error)] }))),
      })),
    ),
    inputsOf,
    kustomizationsOf,
    topLevelOverlays: once(() => topLevelOverlays(repo)),
    cache: workshop.cache,
    provenance: workshop.provenance,
    hasSameTools: workshop.hasSameTools,
    close: workshop.close,
  };
}

/** Tells whether a path that a step writes is one of these, or above or below one. */
const meets = memoised((inputs: ReadonlySet<string>): ((written: string) => boolean) => {
  const verdicts = new Map<string, boolean>();
  return (written) => remember(verdicts, written, () => [...inputs].some((path) => isGenerated(path, [written])));
});

function keyOf(source: BundleSource): string {
  const place = source.kind === "inline" ? source.text.spanAt(0, 0) : undefined;
  const given = Object.entries(source).filter(([, value]) => value && !(Array.isArray(value) && value.length === 0));
  return JSON.stringify([given.sort(([a], [b]) => (a < b ? -1 : 1)), place]);
}

function readBy(repo: Repo, source: BundleSource): Iterable<string> {
  switch (source.kind) {
    case "kustomize":
      return inputsOfClosure(closureOf(repo, source));
    case "helm":
      return prepareChart(repo, source).inputs;
    case "files": {
      const { files, folders, absent } = expandPaths(repo, source);
      return [...files, ...folders, ...absent].flatMap((path) => [path, repo.realPath(path) ?? path]);
    }
    case "inline":
      return [source.text.spanAt(0, 0).file];
    default:
      return [source.span.file];
  }
}

function pathOf(source: BundleSource): string | undefined {
  if (source.kind === "kustomize") return source.dir;
  if (source.kind === "helm") return source.chart;
  if (source.kind !== "files") return undefined;
  const [first] = source.paths;
  const isOneFolder =
    source.paths.length > 1 && source.paths.every((path) => posix.dirname(path) === posix.dirname(first ?? ""));
  return isOneFolder ? posix.dirname(first ?? "") : first;
}

import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import type { OnPlans } from "../plan/cache.ts";
import { stepsOf } from "../plan/plan.ts";
import type { BundleSource } from "../render/bundle.ts";
import { nextStart } from "../render/queue.ts";
import { pathsOf } from "../replay/source-paths.ts";
import { selector } from "../repo/config.ts";
import { isRetired } from "../repo/files.ts";
import type { Project } from "./project.ts";

/** An overlay with this many is likely to be the last to end. */
const MANY_KUSTOMIZATIONS = 20;
/** Smaller ones are cheaper to build later, several to a run. */
const FEWEST_KUSTOMIZATIONS = 4;

/**
 * Reading the plans takes one core. The returned function keeps the others busy, for each of these revisions: with what
 * the plans so far apply, and with the top-level overlays, largest first.
 */
export async function headStart(
  projects: readonly [Project, ...Project[]],
  isNeeded: (source: BundleSource) => boolean = () => true,
): Promise<OnPlans> {
  const [{ config, renderer }] = projects;
  const isKept = selector({ exclude: config.bundles?.exclude });
  const isWanted = (source: BundleSource): boolean =>
    (source.kind === "kustomize" || source.kind === "helm") && pathsOf(source).some(isKept) && isNeeded(source);
  // Whoever needs the build asks for it again, and reports a failure.
  const build = (source: BundleSource): Promise<unknown> =>
    Promise.allSettled(projects.map((project) => project.renderer.render(source)));

  const overlays = renderer
    .topLevelOverlays()
    .filter((source) => isWanted(source) && !isRetired(source.dir))
    .map((source) => ({ source, size: renderer.kustomizationsOf(source).length }))
    .filter(({ size }) => size >= FEWEST_KUSTOMIZATIONS)
    .sort((a, b) => a.size - b.size);
  let spareCores = availableParallelism() - 1;
  async function buildLargest(): Promise<void> {
    const next = spareCores > 0 && overlays.pop();
    if (!next) return;
    spareCores--;
    await build(next.source);
    spareCores++;
  }

  if ((overlays.at(-1)?.size ?? 0) >= MANY_KUSTOMIZATIONS) await Promise.race([buildLargest(), nextStart()]);
  return async (plans) => {
    const sources = plans.flatMap((plan) => stepsOf(plan, "apply")).flatMap((step) => step.sources);
    for (const source of sources.filter(isWanted)) void build(source);
    void buildLargest();
    await setImmediate();
  };
}

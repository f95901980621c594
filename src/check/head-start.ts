import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import type { OnPlans } from "../plan/cache.ts";
import { nextStart } from "../render/queue.ts";
import { planRenderer } from "../replay/replay.ts";
import { selector } from "../repo/config.ts";
import { isRetired } from "../repo/files.ts";
import type { Project } from "./project.ts";

/** An overlay with this many is likely to be the last to end. */
const MANY_KUSTOMIZATIONS = 20;
/** Smaller ones are cheaper to build later, several to a run. */
const FEWEST_KUSTOMIZATIONS = 4;

/**
 * Reading the plans takes one core. The returned function keeps the others busy: with what each plan applies, and with
 * the top-level overlays, largest first. The replay asks for the same builds, and reports any that fails.
 */
export async function headStart({ config, renderer }: Pick<Project, "config" | "renderer">): Promise<OnPlans> {
  const isKept = selector({ exclude: config.bundles?.exclude });
  const overlays = renderer
    .topLevelOverlays()
    .map((source) => ({ source, size: renderer.kustomizationsOf(source).length }))
    .filter(({ source, size }) => size >= FEWEST_KUSTOMIZATIONS && isKept(source.dir) && !isRetired(source.dir))
    .sort((a, b) => a.size - b.size);
  let spareCores = availableParallelism() - 1;
  async function buildLargest(): Promise<void> {
    const next = spareCores > 0 && overlays.pop();
    if (!next) return;
    spareCores--;
    await renderer.render(next.source).catch(() => {});
    spareCores++;
  }

  if ((overlays.at(-1)?.size ?? 0) >= MANY_KUSTOMIZATIONS) await Promise.race([buildLargest(), nextStart()]);
  const render = planRenderer({ config, renderer, options: {} });
  return async (plans) => {
    for (const plan of plans) render(plan).catch(() => {});
    buildLargest();
    await setImmediate();
  };
}

import { supplierTable } from "../kube/suppliers/match.ts";
import { type Plan, stepsOf } from "../plan/plan.ts";
import type { Renderer } from "../render/bundle.ts";
import { groupBy } from "../repo/collections.ts";
import { type Config, selector } from "../repo/config.ts";
import type { Repo } from "../repo/repo.ts";
import { catalogOf } from "./catalog/catalog.ts";
import type { AppliedBundle, Facts } from "./facts.ts";
import { orderOf } from "./order.ts";
import { runOf } from "./run.ts";
import { pathsOf } from "./source-paths.ts";

export interface ReplayInput {
  repo: Repo;
  config: Config;
  renderer: Renderer;
  options: { kubernetesVersion?: string; onProgress?: (activity: string) => void };
}

/** Renders what the plans apply, and walks each plan on a model of each of its clusters. */
export async function replay(input: ReplayInput, plans: readonly Plan[]): Promise<Facts> {
  const { repo, config, renderer, options } = input;
  const applied = await renderAll(input, plans);
  const suppliers = supplierTable(config.suppliers);
  const runs = plans.flatMap((plan, index) => {
    const order = orderOf(plan);
    const appliesByCluster = groupBy(applied[index] ?? [], ({ step }) => step.cluster);
    return Array.from(
      groupBy(plan.steps, ({ cluster }) => cluster),
      ([cluster, steps]) =>
        runOf({ plan, steps, order, applies: appliesByCluster.get(cluster) ?? [] }, config, suppliers),
    );
  });
  return {
    repo,
    config,
    renderer,
    kubernetesVersion: options.kubernetesVersion ?? config.cluster?.kubernetesVersion?.replace(/^v/, ""),
    plans,
    runs,
    bundles: [...new Set(applied.flat().map(({ bundle }) => bundle))],
    catalog: catalogOf(repo, config),
  };
}

export function renderAll(
  { config, renderer, options }: Omit<ReplayInput, "repo">,
  plans: readonly Plan[],
): Promise<AppliedBundle[][]> {
  const isKept = selector({ exclude: config.bundles?.exclude });
  let started = 0;
  let done = 0;
  return Promise.all(
    plans.map((plan) =>
      Promise.all(
        stepsOf(plan, "apply").flatMap((step) =>
          step.sources.map(async (source): Promise<AppliedBundle> => {
            const paths = pathsOf(source);
            if (paths.length > 0 && !paths.some(isKept)) {
              const gap = { span: step.span, reason: `${paths.join(", ")} is excluded by the configuration` };
              return { step, bundle: { source, manifests: [], gaps: [gap] } };
            }
            started++;
            const bundle = await renderer.render(source);
            options.onProgress?.(`Rendering (${++done} of ${started})`);
            return { step, bundle };
          }),
        ),
      ),
    ),
  );
}

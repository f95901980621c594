import { supplierTable } from "../kube/suppliers/match.ts";
import { type Plan, stepsOf } from "../plan/plan.ts";
import type { Renderer } from "../render/bundle.ts";
import { groupBy } from "../repo/collections.ts";
import { type Config, selector } from "../repo/config.ts";
import type { Repo } from "../repo/repo.ts";
import { catalogOf } from "./catalog/catalog.ts";
import type { AppliedBundle, Facts, Run, Setting } from "./facts.ts";
import { orderOf } from "./order.ts";
import { runOf } from "./run.ts";
import { pathsOf } from "./source-paths.ts";

export interface ReplayInput {
  repo: Repo;
  config: Config;
  renderer: Renderer;
  options: { kubernetesVersion?: string; onProgress?: (activity: string) => void };
}

/** Told of each run as soon as its bundles are built, which is while others still are. */
export type OnRun = (setting: Setting, run: Run) => Promise<void>;

/** Renders what the plans apply, and walks each plan on a model of each of its clusters. */
export async function replay(input: ReplayInput, plans: readonly Plan[], onRun?: OnRun): Promise<Facts> {
  const { repo, config, renderer, options } = input;
  const kubernetesVersion = options.kubernetesVersion ?? config.cluster?.kubernetesVersion?.replace(/^v/, "");
  const setting: Setting = { repo, config, renderer, kubernetesVersion, catalog: catalogOf(repo, config) };
  const suppliers = supplierTable(config.suppliers);
  const render = planRenderer(input);
  const replayed = await Promise.all(
    plans.map(async (plan) => {
      const applies = await render(plan);
      const order = orderOf(plan);
      const appliesByCluster = groupBy(applies, ({ step }) => step.cluster);
      const runs = Array.from(
        groupBy(plan.steps, ({ cluster }) => cluster),
        ([cluster, steps]) =>
          runOf({ plan, steps, order, applies: appliesByCluster.get(cluster) ?? [] }, config, suppliers),
      );
      for (const run of runs) await onRun?.(setting, run);
      return { applies, runs };
    }),
  );
  return {
    ...setting,
    plans,
    runs: replayed.flatMap(({ runs }) => runs),
    bundles: [...new Set(replayed.flatMap(({ applies }) => applies.map(({ bundle }) => bundle)))],
  };
}

/** Renders what a plan applies, and counts the progress over all that it is given. */
function planRenderer({ config, renderer, options }: ReplayInput): (plan: Plan) => Promise<AppliedBundle[]> {
  const isKept = selector({ exclude: config.bundles?.exclude });
  let started = 0;
  let done = 0;
  return (plan) =>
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
    );
}

import { cachedPlans, type OnPlans, type Scripted } from "../plan/cache.ts";
import { entrySelector, readEntry } from "../plan/entries.ts";
import { withGitOps } from "../plan/gitops/index.ts";
import type { GitOpsInput } from "../plan/gitops/sync.ts";
import type { Plan } from "../plan/plan.ts";
import { FatalError } from "../repo/errors.ts";
import { listFiles } from "../repo/files.ts";
import type { Skip } from "../repo/span.ts";
import { didYouMean } from "../repo/suggest.ts";
import { impliedPlans } from "./implied.ts";
import type { Project } from "./project.ts";

/** Everything that deploys in a folder. */
export interface Survey {
  plans: readonly Plan[];
  skipped: readonly Skip[];
}

export function scriptedPlans({ repo, config, renderer, options }: Project, onPlans?: OnPlans): Promise<Scripted> {
  options.onProgress?.("Reading the deploy steps");
  return cachedPlans(repo, config, renderer.cache, onPlans);
}

/** `given` lets two revisions with the same scripts share one reading of them. */
export async function survey(
  project: Project,
  given?: Scripted,
  passesOver?: GitOpsInput["passesOver"],
): Promise<Survey> {
  const { repo, config } = project;
  const scripted = given ?? (await scriptedPlans(project));
  const isSelected = entrySelector(config);
  const plans = (await withGitOps(scripted.plans, { ...project, passesOver })).filter(({ entry }) =>
    isSelected(entry.name),
  );
  return {
    plans: [...plans, ...impliedPlans(project, plans)],
    skipped: [...listFiles(repo).unreadable, ...scripted.skipped],
  };
}

/** The plan of any entry, also one that another calls. */
export async function planOf(project: Project, name: string): Promise<Plan> {
  const scripted = readEntry(project.repo, project.config, name);
  const plans = scripted ? await withGitOps([scripted], project) : (await survey(project)).plans;
  const plan = plans.find(({ entry }) => entry.name === (scripted?.entry.name ?? name));
  if (plan) return plan;
  const meant = didYouMean(
    name,
    plans.map(({ entry }) => entry.name),
  );
  throw new FatalError(
    `there is no entry "${name}". ${meant ? `Did you mean ${meant}?` : "`deploylint plan` lists the entries."}`,
  );
}

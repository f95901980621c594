import type { Plan } from "../plan.ts";
import { claimsOf } from "./claims.ts";
import { continued } from "./continue.ts";
import { payloadPlans } from "./cvo/plan.ts";
import { originsOf } from "./origins.ts";
import { rootPlans } from "./root-plans.ts";
import { scanOf } from "./scan.ts";
import type { Context, GitOpsInput } from "./sync.ts";

/**
 * The given plans, each continued with the steps of the controllers that it sets to work, and then one plan for each
 * Flux root, Argo CD root and CVO payload that none of them reaches.
 */
export async function withGitOps(plans: readonly Plan[], input: GitOpsInput): Promise<Plan[]> {
  const { repo } = input;
  const scan = scanOf(repo);
  const context: Context = { ...input, scan, origins: originsOf(repo, claimsOf(repo, scan)) };
  const scripted = await Promise.all(plans.map((plan) => continued(plan, context)));
  const roots = scan.files.length > 0 ? await rootPlans(scripted, context) : [];
  return [...scripted, ...roots, ...payloadPlans(repo)];
}

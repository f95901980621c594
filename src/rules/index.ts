import { uniqueBy } from "../repo/collections.ts";
import { buildRules } from "./build/index.ts";
import { clusterRules } from "./cluster/index.ts";
import { gitopsRules } from "./gitops/index.ts";
import { referenceRules } from "./references/index.ts";
import { revisionRules } from "./revision/index.ts";
import type { Rule } from "./rule.ts";
import { scriptsRules } from "./scripts/index.ts";
import { validityRules } from "./validity/index.ts";

export const RULES: readonly Rule[] = [
  ...buildRules,
  ...scriptsRules,
  ...clusterRules,
  ...referenceRules,
  ...validityRules,
  ...gitopsRules,
];

/** With the rules that need a base. One that has both forms is listed once. */
export const ALL_RULES: readonly Pick<Rule, "name" | "summary" | "offByDefault">[] = uniqueBy(
  [...RULES, ...revisionRules],
  ({ name }) => name,
);

export const RULE_NAMES: readonly string[] = ALL_RULES.map(({ name }) => name);

import type { Rule } from "../rule.ts";
import { earlyCommands, racesWithCreation } from "./order/early-command.ts";
import { lateCrds } from "./order/late-crd.ts";
import { lateObjects } from "./order/late-object.ts";
import { unawaitedWebhooks } from "./order/webhook.ts";

export const applyOrder: Rule = {
  name: "apply-order",
  summary: "Something is applied before what it needs",
  *checkRun(setting, run) {
    const crds = [...lateCrds(setting, run)];
    // A bundle that no step applies has one fault where it holds its own CRDs: it takes more than one apply.
    if (run.plan.entry.tool === "implied" && crds.length > 0) yield* crds.slice(0, 1);
    else yield* [...crds, ...unawaitedWebhooks(run)];
    yield* lateObjects(setting, run);
    yield* earlyCommands(setting, run);
    yield* racesWithCreation(run);
  },
};

import type { Rule } from "../rule.ts";
import { rejectionsOf, validateBuiltins } from "./rejections/rejections.ts";

export const schema: Rule = {
  name: "schema",
  summary: "An object that the API server rejects",
  prepare: validateBuiltins,
  async *check(facts) {
    const { findings, skipped } = await rejectionsOf(facts);
    yield* findings((fault) => fault.kind !== "name");
    yield* skipped;
  },
};

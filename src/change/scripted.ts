import { headStart } from "../check/head-start.ts";
import { scriptedPlans } from "../check/survey.ts";
import type { Scripted } from "../plan/cache.ts";
import { mayBeEntry } from "../plan/entries.ts";
import { CONFIG_FILES } from "../repo/config.ts";
import type { Side, Sides } from "./sides.ts";

/** The plans of scripts, Makefiles and workflows. The base's are the head's, unless the readers met a difference. */
export async function readScripted(sides: Sides): Promise<Record<Side, Scripted>> {
  const { base, head, changed, differs } = sides;
  const scripted = await scriptedPlans(head, await headStart([head, base], sides.isTouched));
  const { read, listed, probed } = scripted.inputs;
  const comesOrGoes = (path: string): boolean =>
    base.repo.kindOf(path) !== head.repo.kindOf(path) || base.repo.realPath(path) !== head.repo.realPath(path);
  const isSame =
    ![...CONFIG_FILES, ...read, ...listed].some(differs) &&
    ![...changed].some((path) => path.endsWith(".gitignore") || (comesOrGoes(path) && mayBeEntry(path))) &&
    ![...probed].some(comesOrGoes);
  return { head: scripted, base: isSame ? scripted : await scriptedPlans(base) };
}

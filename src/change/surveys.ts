import { type Survey, survey } from "../check/survey.ts";
import type { BundleSource } from "../render/bundle.ts";
import { overlaysAlone } from "./overlays-alone.ts";
import { paired, type Surveys } from "./plans.ts";
import { readScripted } from "./scripted.ts";
import type { Sides } from "./sides.ts";

const NOTHING: Survey = { plans: [], skipped: [] };

/** Offers ever fuller surveys of both sides to `use`, until it has an answer. It must have one for the fullest. */
export async function withSurveys<T>(sides: Sides, use: (surveys: Surveys) => Promise<T | undefined>): Promise<T> {
  for await (const surveys of surveysOf(sides)) {
    const answer = await use(surveys);
    if (answer !== undefined) return answer;
  }
  throw new Error("The full survey gave no answer.");
}

async function* surveysOf(sides: Sides): AsyncIterable<Surveys> {
  if (sides.changed.size === 0) return yield paired(NOTHING, NOTHING, false);
  const overlays = await overlaysAlone(sides);
  if (overlays) yield overlays;

  const scripted = await readScripted(sides);
  async function surveyBoth(mayPassOver: boolean): Promise<Surveys> {
    let isPartial = false;
    const passesOver = (source: BundleSource): boolean => {
      if (!mayPassOver || sides.isTouched(source)) return false;
      isPartial = true;
      return true;
    };
    const [head, base] = await Promise.all([
      survey(sides.head, scripted.head, passesOver),
      survey(sides.base, scripted.base, passesOver),
    ]);
    return paired(base, head, isPartial);
  }
  yield await surveyBoth(true);
  yield await surveyBoth(false);
}

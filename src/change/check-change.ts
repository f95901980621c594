import { analyse } from "../check/analyse.ts";
import { finish } from "../check/findings.ts";
import type { Report } from "../check/report.ts";
import { remember } from "../repo/collections.ts";
import { textOrNothing } from "../repo/repo.ts";
import { placeOf, type Skip } from "../repo/span.ts";
import type { Finding } from "../rules/rule.ts";
import { compareBundles } from "./bundles.ts";
import type { ChangeReport } from "./change.ts";
import { editedEntries } from "./diff.ts";
import { type Matched, matchFindings, unsettled } from "./match.ts";
import { type ComparedBundle, summarise } from "./objects/summarise.ts";
import { plansOf, type Surveys } from "./plans.ts";
import { findRenames, movedPaths } from "./renames.ts";
import { judgeRevision } from "./revision-facts.ts";
import { plansIn, type Scope, scopeOf, widened } from "./scope/scope.ts";
import { type ChangeOptions, type Side, type Sides, withSides } from "./sides.ts";
import { withSurveys } from "./surveys.ts";

/** The findings of a full check of the work tree less those of the base, from as few builds as can prove them. */
export function checkChange(options: ChangeOptions): Promise<ChangeReport> {
  return withSides(options, (sides) => withSurveys(sides, (surveys) => judge(sides, surveys)));
}

/** A partial survey is enough only to show that nothing is found: the steps decide how grave a finding is. */
async function judge(sides: Sides, surveys: Surveys): Promise<ChangeReport | undefined> {
  const { pairs, isPartial } = surveys;
  const compared = await compareBundles(sides, pairs);
  const moves = movedPaths(findRenames(sides.base.repo, sides.head.repo, sides.changed), sides.head.repo);

  const scope = scopeOf(sides, pairs, compared);
  // A real entry that is needed whole may lack what was passed over.
  if (isPartial && [...scope.whole].flatMap(plansOf).some(({ entry }) => entry.tool !== "implied")) return undefined;
  const affected = await analyseBoth(sides, surveys, scope, moves);
  const revised = await judgeRevision(sides, compared, (side) => plansIn(sides, side, pairs, scope));
  if (isPartial && revised.length + unsettled(affected.matched, sides.differs).length > 0) return undefined;
  const settled = async (sofar: Scope, { matched }: Analysis): Promise<Matched> => {
    const doubts = unsettled(matched, sides.differs);
    const wider = doubts.length > 0 ? widened(sides, pairs, sofar, doubts) : sofar;
    // A wider look can show a new difference, which has witnesses of its own.
    return wider.whole.size > sofar.whole.size
      ? settled(wider, await analyseBoth(sides, surveys, wider, moves))
      : matched;
  };
  const matched = await settled(scope, affected);

  const broken = compared.filter(({ base, head }) => head?.failure && !base?.failure);
  return {
    ...finish(sides.head, [
      ...asErrors(broken, withoutRestated(matched.introduced, revised)),
      ...revised,
      ...sides.skipped,
      ...skipsOfChange(sides, compared, affected),
    ]),
    bundles: affected.head.bundles,
    entries: affected.head.entries,
    change: {
      base: sides.commit,
      fixed: withoutHidden(sides, broken, matched.fixed),
      entries: editedEntries(pairs),
      ...summarise(compared),
    },
  };
}

interface Analysis extends Record<Side, Report> {
  matched: Matched;
}

async function analyseBoth(
  sides: Sides,
  surveys: Surveys,
  scope: Scope,
  moves: ReadonlyMap<string, string>,
): Promise<Analysis> {
  const analyseOn = (side: Side): Promise<Report> =>
    analyse(sides[side], { plans: plansIn(sides, side, surveys.pairs, scope), skipped: surveys[side].skipped });
  const [head, base] = await Promise.all([analyseOn("head"), analyseOn("base")]);
  const lines = new Map<string, string[]>();
  const lineText = ({ span: { file, line } }: Finding, side: Side): string =>
    remember(lines, `${side} ${file}`, () => textOrNothing(sides[side].repo, file).split("\n"))[line - 1]?.trim() ?? "";
  return { base, head, matched: matchFindings(base.findings, head.findings, moves, lineText) };
}

/** A finding about the edit itself stands for the general one of its rule, whose line it cites. */
function withoutRestated(findings: readonly Finding[], revised: readonly Finding[]): Finding[] {
  const cited = new Set(revised.flatMap(({ rule, related }) => related.map(({ span }) => `${rule} ${placeOf(span)}`)));
  return findings.filter(({ rule, span }) => !cited.has(`${rule} ${placeOf(span)}`));
}

/** A bundle that the change breaks is an error, even where no step applies it. */
function asErrors(broken: readonly ComparedBundle[], findings: readonly Finding[]): Finding[] {
  const places = new Set(broken.flatMap(({ head }) => (head?.failure ? [placeOf(head.failure.span)] : [])));
  return findings.map((finding) =>
    finding.rule === "render-error" && places.has(placeOf(finding.span)) ? { ...finding, severity: "error" } : finding,
  );
}

/** The faults of a bundle that no longer builds are out of sight, not fixed. */
function withoutHidden(sides: Sides, broken: readonly ComparedBundle[], fixed: readonly Finding[]): Finding[] {
  const files = new Set(broken.flatMap(({ base }) => (base ? [...sides.base.renderer.inputsOf(base.source)] : [])));
  return fixed.filter(({ span }) => !files.has(span.file));
}

/** What is not analysed in the changed files and bundles, and what the change puts out of reach elsewhere. */
function skipsOfChange(sides: Sides, compared: readonly ComparedBundle[], { base, head }: Analysis): Skip[] {
  const keyOf = ({ span, reason }: Skip): string => `${span.file} ${reason}`;
  const old = new Set(base.skipped.map(keyOf));
  return [
    ...head.skipped.filter((skip) => sides.differs(skip.span.file) || !old.has(keyOf(skip))),
    ...compared.flatMap((bundle) => bundle.head?.gaps ?? []),
  ];
}

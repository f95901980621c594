import type { InlineSource } from "../render/bundle.ts";
import { cached, type RenderCache } from "../render/cache.ts";
import { type Kept, openMemo } from "../render/memo.ts";
import type { Config } from "../repo/config.ts";
import { listFiles } from "../repo/files.ts";
import type { Repo } from "../repo/repo.ts";
import type { MappedText, Span } from "../repo/span.ts";
import { type Inputs, watch } from "../repo/watch.ts";
import { mayBeEntry, type Plans, readPlans, readPlansInTurn } from "./entries.ts";
import type { Plan } from "./plan.ts";

/** The plans of scripts, Makefiles and workflows, and what they were read from. */
export interface Scripted extends Plans {
  inputs: Inputs;
}

interface Stored extends Plans {
  /** Where each inline text starts. */
  starts: Span[];
}

/** Work that can start before all entries are read. */
export type OnPlans = (plans: readonly Plan[]) => Promise<void>;

async function readFresh(repo: Repo, config: Config, onPlans?: OnPlans): Promise<Scripted> {
  const { view, inputs } = watch(repo);
  const reading = readPlansInTurn(view, config);
  for (;;) {
    const { done, value } = reading.next();
    if (done) return { ...value, inputs };
    await onPlans?.(value);
  }
}

/** `readPlans`, or what it gave before for the same inputs. */
export async function cachedPlans(
  repo: Repo,
  config: Config,
  cache: RenderCache,
  onPlans?: OnPlans,
): Promise<Scripted> {
  if (!cache.isOn) return readFresh(repo, config, onPlans);
  // Go files tell which API groups controller-gen writes.
  const names = listFiles(repo).files.filter((path) => mayBeEntry(path) || path.endsWith(".go"));
  const memo = openMemo<Stored>(repo, cache, import.meta.url, [config, names]);
  const textsOf = ({ plans }: Plans): MappedText[] => inlineSources(plans).map(({ text }) => text);
  let mapped: MappedText[] | undefined;
  const keep = ({ plans, skipped, inputs }: Scripted): Kept<Stored> => {
    mapped = textsOf({ plans, skipped });
    const starts = mapped.map((text) => text.spanAt(0, 0));
    for (const source of inlineSources(plans)) source.text = { text: source.text.text } as MappedText;
    return memo.keep({ plans, skipped, starts }, inputs);
  };
  const { value, inputs, state } = memo.recall() ?? keep(await readFresh(repo, config, onPlans));
  const mappedAt = (index: number): MappedText => {
    mapped ??= textsOf(readPlans(repo, config));
    return mapped[index] as MappedText;
  };

  // The way from a heredoc back to its file is a function, which cannot be stored. Each answer is, once asked for.
  for (const [index, { text }] of inlineSources(value.plans).entries()) {
    text.spanAt = (start, end) =>
      start === 0 && end === 0
        ? (value.starts[index] as Span)
        : cached(cache, `${state} ${index} ${start} ${end}`, () => mappedAt(index).spanAt(start, end));
  }
  return { plans: value.plans, skipped: value.skipped, inputs };
}

function inlineSources(plans: readonly Plan[]): InlineSource[] {
  const steps = plans.flatMap(({ steps, lostFailures = [] }) => [
    ...steps,
    ...lostFailures.flatMap(({ step }) => step ?? []),
  ]);
  const sources = steps.flatMap((step) => ("sources" in step ? step.sources : []));
  return [...new Set(sources.filter((source) => source.kind === "inline"))];
}

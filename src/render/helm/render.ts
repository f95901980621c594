import { posix } from "node:path";
import { isKubeObject } from "../../kube/object.ts";
import { remember } from "../../repo/collections.ts";
import { familyOf, type Repo } from "../../repo/repo.ts";
import { startOf } from "../../repo/span.ts";
import { isKnown, UNKNOWN } from "../../repo/unknown.ts";
import { excuseFor, missingFailure } from "../absence.ts";
import type { Contents, Gap, HelmSource, Manifest, RenderFailure, SourceContext } from "../bundle.ts";
import { splitDocuments } from "../parse.ts";
import { parseSharingSchemas } from "../read-objects.ts";
import { type StagedFile, staged } from "../stage.ts";
import { substitute } from "../variables.ts";
import type { Workshop } from "../workshop.ts";
import { flattenLists, writtenIn } from "../written.ts";
import { readChart } from "./chart.ts";
import { diagnoseHelm } from "./diagnose.ts";
import { templateLocator, templatePath } from "./templates.ts";

type Source = HelmSource & SourceContext;

/** Stands for UNKNOWN on the way through helm, which checks names. */
const UNKNOWN_WORD = "dlunknown0";
/** No other option is passed on: some read files or run programs. */
const VALUE_FLAGS = new Set([
  "--set",
  "--set-string",
  "--set-json",
  "--set-literal",
  "--kube-version",
  "--api-versions",
]);

interface Preparation {
  args: string[];
  files: Map<string, string | Buffer>;
  inputs: string[];
  gaps: Gap[];
  failure?: RenderFailure;
}

/** Throws InputError. */
export function prepareChart(repo: Repo, source: Source): Preparation {
  const prepared: Preparation = { args: [], files: new Map(), inputs: [], gaps: [] };
  const { args, files, inputs, gaps } = prepared;
  const span = descriptionOf(repo, source);
  const isThere = (path: string, bound: Pick<Gap, "groups">): boolean => {
    inputs.push(path, repo.realPath(path) ?? path);
    if (repo.kindOf(path) === "file") return true;
    const excuse = excuseFor(repo, path, source.generated);
    if (excuse) gaps.push({ span, reason: `${path} ${excuse}`, ...bound });
    else prepared.failure ??= missingFailure(repo, path, startOf(path));
    return false;
  };
  const addFile = (content: string | Buffer): string => {
    const name = `deploylint-values/${files.size}`;
    files.set(name, content);
    return name;
  };

  if (!isThere(source.chart.endsWith(".tgz") ? source.chart : posix.join(source.chart, "Chart.yaml"), {}))
    return prepared;
  const valuesFiles = (source.valuesFiles ?? []).filter((path) => isThere(path, {}));
  for (const path of valuesFiles) args.push(`--values=${addFile(repo.bytes(path))}`);
  if (source.values) args.push(`--values=${addFile(JSON.stringify(source.values).replaceAll(UNKNOWN, UNKNOWN_WORD))}`);
  const switches: unknown[] = [];
  for (const [flag, argument] of source.set ?? []) {
    const [key = "", value = ""] = argument.split("=");
    if (flag === "--set-file" && isKnown(key) && /^[^,=]+=[^,=]*$/.test(argument)) {
      args.push(
        `${flag}=${key}=${addFile(repo.kindOf(value) === "file" && isThere(value, {}) ? repo.bytes(value) : UNKNOWN_WORD)}`,
      );
    } else if (VALUE_FLAGS.has(flag) && isKnown(key)) {
      args.push(`${flag}=${argument}`);
      switches.push(key.split(".").reduceRight<unknown>((inner, step) => ({ [step]: inner }), value !== "false"));
    } else gaps.push({ span, reason: `a \`${flag}\` option of this chart is not known` });
  }
  const given = [...valuesFiles.map((path) => writtenIn(repo, path)[0]?.value), source.values, ...switches];
  const chart = readChart(repo, source.chart, given);
  for (const [path, content] of chart.files) files.set(`deploylint-chart/${path}`, content);
  inputs.push(...chart.inputs);
  gaps.push(...chart.gaps);
  return prepared;
}

function descriptionOf(repo: Repo, { chart }: Source): Gap["span"] {
  const file = posix.join(chart, "Chart.yaml");
  return startOf(repo.kindOf(file) === "file" ? file : chart);
}

/** Throws InputError. */
export async function renderChart(repo: Repo, source: Source, workshop: Workshop): Promise<Contents> {
  const { args, files, gaps, failure } = prepareChart(repo, source);
  if (failure || files.size === 0) return { manifests: [], gaps, failure };
  const span = descriptionOf(repo, source);
  const skipped = (reason: string, at = span): Contents => ({ manifests: [], gaps: [...gaps, { span: at, reason }] });
  const helm = await workshop.helm();
  if (!helm) return skipped("helm is not installed");

  const options = [
    ...args,
    `--namespace=${source.namespace ?? "default"}`,
    ...(source.skipCrds ? [] : ["--include-crds"]),
  ];
  const result = await workshop.run({
    tools: [helm],
    args: ["template", ...options, "--", source.release || "release-name", "./deploylint-chart"].map((arg) =>
      arg.replace(/\uE000+/g, UNKNOWN_WORD),
    ),
    files: new Map<string, StagedFile>(Array.from(files, ([path, content]) => [path, staged(content)])),
    isAlone: true,
  });
  if ("limit" in result) return skipped(result.limit);
  if ("output" in result)
    return { manifests: manifestsIn(repo, source, result.output.replaceAll(UNKNOWN_WORD, UNKNOWN)), gaps };
  const { isCircumstance, ...fault } = diagnoseHelm(repo, source.chart, result.error, span);
  const hasUnknowns = !isKnown(JSON.stringify([source.set, source.values]));
  if (!isCircumstance && !hasUnknowns && gaps.length === 0) return { manifests: [], gaps, failure: fault };
  return skipped(`with what can be known here, ${fault.message}`, fault.span);
}

/** Releases of one chart differ in few documents. Identical text gives the same object, which is validated once. */
const documents = new WeakMap<object, Map<string, unknown>>();

function manifestsIn(repo: Repo, { chart, rewrite }: Source, output: string): Manifest[] {
  const known = remember(documents, familyOf(repo), () => new Map<string, unknown>());
  let named = "";
  // The later documents of a file in `crds/` have no comment of their own.
  return output.split(/^(?=---\n# Source: )/m).flatMap((part) => {
    named = /^---\n# Source: (.*)/.exec(part)?.[1] ?? named;
    const file = templatePath(repo, chart, named);
    const inCrdsFolder = /^[^/]+\/(?:charts\/[^/]+\/)*crds\//.test(named) || undefined;
    return splitDocuments({ text: part, spanAt: () => startOf(file) }).flatMap((document) => {
      const text = substitute(document.text, rewrite);
      const value = remember(known, text, () => parseSharingSchemas(repo, { ...document, text }));
      const objects = flattenLists({ value, locate: () => startOf(file) }).map((item) => item.value);
      return objects
        .filter(isKubeObject)
        .map((object) => ({ object, file, inCrdsFolder, locate: templateLocator(repo, file, object) }));
    });
  });
}

import { posix } from "node:path";
import { at, type FieldPath, isFields, listAt, stringAt } from "../../repo/data.ts";
import { mapFile } from "../../repo/span.ts";
import { didYouMean } from "../../repo/suggest.ts";
import { diagnoseHelm } from "../helm/diagnose.ts";
import { withoutMiddle } from "../limits.ts";
import { YamlError } from "../parse.ts";
import { CRASH } from "../workshop.ts";
import { flattenLists, type Written, writtenDocuments } from "../written.ts";
import { CHART_HOME } from "./charts.ts";
import type { Closure } from "./closure.ts";
import { explainEntry } from "./explain-entry.ts";
import type { Explanation, Fault } from "./fault.ts";
import { FIELDS, INNER_FIELDS } from "./kustomization.ts";
import type { Layer } from "./references.ts";
import { TOP } from "./run.ts";

export function diagnose(closure: Closure, stderr: string): Fault {
  const error = stderr.slice(Math.max(0, stderr.search(/^error: /im))).replace(/^error: /i, "");
  // Each kustomization on the way down wraps the error of the one below.
  const wrappers = [...error.matchAll(/(?:recursed accumulation of|make target for) path '([^']*)': /g)];
  const last = wrappers.at(-1);
  const top = posix.join("/", TOP, closure.repo.prefix);
  const dir = last && (posix.relative(top, `/${last[1]?.replaceAll("\\", "/")}`) || ".");
  const layer = closure.layers.get(dir ?? "") ?? closure.root;
  const cause = withoutMiddle(last ? error.slice(last.index + last[0].length) : error);
  const explanation =
    explainCrash(layer, cause) ??
    explainVersion(closure, layer, cause) ??
    explainKustomization(layer, cause) ??
    explainChart(closure, layer, cause) ??
    explainFiles(closure, layer, cause) ??
    explainOddKey(layer, cause) ??
    explainEntry(closure, layer, cause);
  return {
    layer,
    ...(explanation ?? { span: layer.kustomization.locate([]), message: summarise(cause), help: SEE_ALL }),
  };
}

const SEE_ALL = "run `kustomize build` on the folder to see its whole message";

/** The words before anything that quotes the input. */
function summarise(cause: string): string {
  const words = cause
    .replace(
      /accumulating (?:resources|components)[^:]*: |accumulation err='|recursed merging from path '[^']*': /g,
      "",
    )
    .replaceAll(`${TOP}/`, "")
    .split(/[\n`"{[]|, ?value|source /)[0];
  return (words ?? "").slice(0, 200).replace(/[\s:']+$/, "") || "kustomize refuses it";
}

function explainCrash({ kustomization }: Layer, cause: string): Explanation | undefined {
  const help =
    "look for a comma in an object's name, or several `$patch: delete` documents in one patch; `kustomize build` shows where it crashes";
  return cause === CRASH ? { span: kustomization.locate([]), message: "kustomize crashes on it", help } : undefined;
}

/** kustomize prints the whole object first, and does not say where it came from. */
function explainOddKey({ kustomization }: Layer, cause: string): Explanation | undefined {
  if (!cause.includes("json: unsupported type: map[interface {}]")) return undefined;
  const message = "an object has a key that is a number or a boolean";
  return { span: kustomization.locate([]), message, help: "put such a key in quotes" };
}

const OLD_PIN = /kustomize\S{0,200}(?:_VERSION *[?:]?= *|@|\.sh"? +)v?[2-4]\.\d/i;

/** The kustomize here may not be the one that deploys. */
function explainVersion({ repo }: Closure, { kustomization }: Layer, cause: string): Explanation | undefined {
  if (/^unknown (?:shorthand )?flag/.test(cause)) {
    return { span: kustomization.locate([]), message: "this kustomize is too old", help: "", isCircumstance: true };
  }
  const index = listAt(kustomization.value, "patches").findIndex((entry) => typeof entry === "string");
  if (index < 0 || !cause.startsWith("invalid Kustomization")) return undefined;
  return {
    span: kustomization.locate(["patches", index]),
    message: "since kustomize 5, an entry of `patches` cannot be a bare file name",
    help: "write it as `- path: FILE`",
    isOwn: true,
    isCircumstance: repo.kindOf("Makefile") === "file" && OLD_PIN.test(repo.text("Makefile")),
  };
}

function explainKustomization({ kustomization }: Layer, cause: string): Explanation | undefined {
  const own = (path: FieldPath, message: string, help: string): Explanation => ({
    span: kustomization.locate(path, "key"),
    message,
    help,
    isOwn: true,
  });
  const unknown = /^invalid Kustomization: .*unknown field "([^"]*)"/.exec(cause)?.[1];
  if (unknown !== undefined) {
    const paths = pathsIn(kustomization.value).filter((path) => path.at(-1) === unknown);
    const path = paths.find((one) => one.length > 1 || !FIELDS.includes(unknown)) ?? [];
    const near = didYouMean(
      unknown,
      (path.length > 1 ? INNER_FIELDS : FIELDS).filter((field) => field !== unknown),
    );
    const explanation = own(
      path,
      `kustomize has no field \`${unknown}\` here`,
      near ? `did you mean \`${near}\`?` : "remove it, or check its indentation",
    );
    // The kustomize here may be older than the one that deploys.
    return {
      ...explanation,
      ...(path.length === 1 && FIELDS.includes(unknown) && { isOwn: false, isCircumstance: true }),
    };
  }
  const [, given, field, wanted = ""] =
    /^invalid Kustomization: .*cannot unmarshal (\w+).* field \w*\.(\S+) of type (\S+)/.exec(cause) ?? [];
  if (field) {
    const steps = field
      .split(".")
      .filter((step) => /^[a-z]/.test(step))
      .join(".");
    const candidates = pathsIn(kustomization.value).filter((path) =>
      `${path.filter((step) => typeof step === "string").join(".")}.`.startsWith(`${steps}.`),
    );
    const path =
      candidates.findLast(
        (one) => one.length <= steps.split(".").length * 2 && jsonType(at(kustomization.value, ...one)) === given,
      ) ??
      candidates[0] ??
      [];
    const type = wanted.startsWith("[]")
      ? "a list"
      : wanted === "string"
        ? "a string"
        : /^u?int/.test(wanted)
          ? "a number"
          : wanted === "bool"
            ? "true or false"
            : "a map";
    const explanation = own(
      path,
      `\`${steps}\` has ${TYPE_NAMES[given ?? ""] ?? given} where kustomize needs ${type}`,
      type === "a string" && (given === "number" || given === "bool")
        ? "put the value in quotes"
        : `write it as ${type}`,
    );
    return /\$[{(\w]|\{\{/.test(String(at(kustomization.value, ...path)))
      ? { ...explanation, isOwn: false, isCircumstance: true }
      : explanation;
  }
  if (cause.startsWith("kustomization.yaml is empty"))
    return own([], "the kustomization is empty", "list its resources, or write `resources: []`");
  const header = /^(kind|apiVersion) (?:for \w+ )?should be .*/m.exec(cause);
  return header ? own([header[1] ?? ""], header[0].replace(/"$/, ""), `correct the \`${header[1]}\``) : undefined;
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  object: "a map",
  array: "a list",
  number: "a number",
  bool: "a boolean",
  string: "a string",
};

function jsonType(value: unknown): string {
  return Array.isArray(value) ? "array" : typeof value === "boolean" ? "bool" : typeof value;
}

function pathsIn(value: unknown, base: FieldPath = []): FieldPath[] {
  const children: [string | number, unknown][] = Array.isArray(value)
    ? [...value.entries()]
    : isFields(value)
      ? Object.entries(value)
      : [];
  return children.flatMap(([step, child]) => [[...base, step], ...pathsIn(child, [...base, step])]);
}

function explainChart({ repo }: Closure, layer: Layer, cause: string): Explanation | undefined {
  if (!layer.usesHelm || !/unable to run: '|requires helm|helm output/.test(cause)) return undefined;
  const chart = layer.charts[Number(new RegExp(`${CHART_HOME}.(\\d+)-`).exec(cause)?.[1]) - 1];
  const span = layer.usesHelm.locate([]);
  if (chart === undefined)
    return { span, message: "this kustomize cannot use this helm", help: "", isCircumstance: true };
  return diagnoseHelm(repo, chart, cause.split(": unable to run: '")[0] ?? "", span);
}

/** kustomize seldom says which file it could not read, so each is read again. */
function explainFiles({ repo, layers }: Closure, layer: Layer, cause: string): Explanation | undefined {
  const isOfReading =
    /Malformed|\b(?:yaml|json): |missing (?:kind|metadata|Resource)|empty item|unable to parse|node kind|map key/i;
  if (!isOfReading.test(cause)) return undefined;
  for (const candidate of [layer, ...layers.values()]) {
    for (const [path, { role }] of candidate.files) {
      const explanation =
        role === "resource" || role === "patch"
          ? explainFile(() => writtenDocuments(mapFile(path, repo.text(path)), { uniqueKeys: true }), role)
          : undefined;
      if (explanation) return { ...explanation, layer: candidate, isOwn: true };
    }
  }
  return undefined;
}

function explainFile(read: () => Written[], role: "resource" | "patch"): Explanation | undefined {
  try {
    for (const document of read().flatMap(flattenLists)) {
      const { value, locate } = document;
      if (
        role === "patch" ||
        value === null ||
        value === undefined ||
        (isFields(value) && Object.keys(value).length === 0)
      )
        continue;
      const lacking = [["kind"], ["metadata", "name"]].find(
        (path) => !stringAt(value, ...path) && typeof at(value, ...path) !== "number",
      );
      if (lacking) {
        const help = at(value, "metadata", "generateName")
          ? "kustomize needs a name even where `generateName` is set"
          : "add it, or take the file out of `resources`";
        return { span: locate(lacking, "key"), message: `this document has no \`${lacking.join(".")}\``, help };
      }
      const empty = pathsIn(value).find((path) => typeof path.at(-1) === "number" && at(value, ...path) === null);
      if (empty)
        return { span: locate(empty), message: "a list has an empty item", help: "fill it in, or remove its dash" };
    }
    return undefined;
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    return { span: error.span, message: error.message, help: "fix the YAML here" };
  }
}

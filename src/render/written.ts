import { once } from "../repo/collections.ts";
import { at, type FieldPath, stringAt } from "../repo/data.ts";
import { InputError } from "../repo/errors.ts";
import { perFile } from "../repo/per-file.ts";
import type { Repo } from "../repo/repo.ts";
import { type MappedText, mapFile, type Span } from "../repo/span.ts";
import { parseYaml, type SourceDocument } from "../repo/yaml-source.ts";
import { withoutSchemas } from "./crd-schemas.ts";
import { type ParseOptions, parseDocument, splitDocuments } from "./parse.ts";
import { KUSTOMIZE_YAML } from "./yaml-dialects.ts";

/** A value in the repository that can say where its parts are written. */
export interface Written<T = unknown> {
  value: T;
  locate(path: FieldPath, part?: "key"): Span;
}

export function partOf(whole: Written, ...base: FieldPath): Written {
  return { value: at(whole.value, ...base), locate: (path, part) => whole.locate([...base, ...path], part) };
}

export function itemsOf(whole: Written, ...base: FieldPath): Written[] {
  const list = at(whole.value, ...base);
  return Array.isArray(list) ? list.map((_, index) => partOf(whole, ...base, index)) : [];
}

/** Parses with positions only when asked, and leaves out a CRD's schemas unless the path leads into one. */
export function locatorOf(document: MappedText): Written["locate"] {
  const whole = once(() => withPositions(document));
  const outline = once(() => withPositions({ ...document, text: withoutSchemas(document.text) }));
  return (path, part) => {
    const parsed = path.includes("openAPIV3Schema") ? whole() : outline();
    return parsed?.locate(path, part) ?? locateByLines(document, path, part);
  };
}

function withPositions(document: MappedText): SourceDocument | undefined {
  return unlessInvalid(() => parseYaml(document)[0]);
}

export function unlessInvalid<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** For text that only looks like YAML, such as a template: follows keys and dashes by their indentation. */
export function locateByLines({ text, spanAt }: MappedText, path: FieldPath, part?: "key"): Span {
  let marks = Array.from(text.matchAll(/^( *)((?:- +)*)(?:["']?([\w./-]+)["']?:(?= |$) *)?(.*)$/gm)).flatMap(
    (match) => {
      const [line, indent = "", dashes = "", key, rest = ""] = match;
      const keyAt = match.index + indent.length + dashes.length;
      const end = match.index + line.length;
      // A dash is half a level deeper than a key in its column, since a list need not be indented.
      const item = { depth: indent.length + 0.5, key: undefined, start: keyAt, end, value: keyAt };
      const field = { depth: keyAt - match.index, key, start: keyAt, end, value: rest ? end - rest.length : keyAt };
      return [...(dashes ? [item] : []), ...(key ? [field] : [])];
    },
  );
  let found = marks[0];
  for (const step of path) {
    const depth = marks.reduce((least, mark) => Math.min(least, mark.depth), Number.POSITIVE_INFINITY);
    const children = marks.filter(
      (mark) => mark.depth === depth && (typeof step === "number" ? !mark.key : mark.key === step),
    );
    // A loop writes many items with one.
    const next = typeof step === "number" ? (children[step] ?? children.at(-1)) : children[0];
    if (!next) break;
    found = next;
    marks = marks.slice(marks.indexOf(next) + 1);
    const end = marks.findIndex((mark) => mark.depth <= depth);
    if (end >= 0) marks = marks.slice(0, end);
  }
  return found ? spanAt(part === "key" ? found.start : found.value, found.end) : spanAt(0, 0);
}

/** Throws InputError. */
export function writtenDocuments(source: MappedText, options?: ParseOptions): Written[] {
  return splitDocuments(source).map((document) => ({
    value: parseDocument(document, options),
    locate: locatorOf(document),
  }));
}

/** A `List` stands for its items. */
export function flattenLists(document: Written): Written[] {
  const items = at(document.value, "items");
  const isList = stringAt(document.value, "kind")?.endsWith("List") && (items === null || Array.isArray(items));
  return isList ? itemsOf(document, "items").flatMap(flattenLists) : [document];
}

const documentsIn = perFile((text, path) =>
  splitDocuments(mapFile(path, text)).flatMap((document) => {
    const value = unlessInvalid(() =>
      parseDocument({ ...document, text: withoutSchemas(document.text, false) }, { schema: KUSTOMIZE_YAML }),
    );
    return flattenLists({ value, locate: locatorOf(document) });
  }),
);

/** The objects or patches of a file, for finding a line. None if it cannot be read. */
export function writtenIn(repo: Repo, path: string): Written[] {
  return unlessInvalid(() => documentsIn(repo, path)) ?? [];
}

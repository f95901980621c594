import type { KubeObject } from "../kube/object.ts";
import { remember } from "../repo/collections.ts";
import { at, isFields, listAt, stringAt } from "../repo/data.ts";
import { familyOf, type Repo } from "../repo/repo.ts";
import { mapFile } from "../repo/span.ts";
import { cached, codeAt, digest, NO_CACHE, type RenderCache } from "./cache.ts";
import { replacePodParts, replaceSchemas } from "./crd-schemas.ts";
import { mayHaveAliases, parseDocument } from "./parse.ts";
import { unlessInvalid } from "./written.ts";
import { KUSTOMIZE_YAML } from "./yaml-dialects.ts";

const STUB = "deploylint-schema-";
const SMALLEST_WORTH_IT = 2000;

/**
 * CRD schemas are most of what kustomize reads, and it passes them through untouched. So each is swapped for one word
 * before a build and put back after it, parsed once. Whatever does reach into one fails on that word, and the build is
 * then repeated with the schemas in place.
 */
export interface SchemaStubs {
  takeOut(text: string): string;
  /** False if the document holds a stub that cannot be put back exactly. */
  putBack(object: KubeObject, text: string): boolean;
}

const shared = new WeakMap<object, SchemaStubs>();

/** Builds and direct reads of one repository share their schemas. The first to ask chooses the cache. */
export function stubsOf(repo: Repo, cache = NO_CACHE): SchemaStubs {
  return remember(shared, familyOf(repo), () => createSchemaStubs(cache));
}

function createSchemaStubs(cache: RenderCache): SchemaStubs {
  const texts = new Map<string, string>();
  const schemas = new Map<string, unknown>();

  function stubFor(block: string): string | undefined {
    if (block.length < SMALLEST_WORTH_IT) return undefined;
    const stub = STUB + digest(block);
    texts.set(stub, block);
    return stub;
  }

  /** Parts that other schemas have too are stubbed in their turn, and so parsed once. */
  function parseInParts(text: string): unknown {
    const outline = replacePodParts(text, stubFor);
    const schema = parseSchema(outline);
    const holders = outline === text ? [] : fieldsWith(schema, (value) => texts.has(value));
    const restored = holders.filter(([holder, key]) => {
      const stub = holder[key] as string;
      holder[key] = remember(schemas, stub, () => parseSchema(texts.get(stub) ?? ""));
      return holder[key];
    });
    return outline === text || (schema && restored.length === outline.split(STUB).length - 1)
      ? schema
      : parseSchema(text);
  }

  const schemaOf = (stub: string): unknown =>
    cached(cache, `${codeAt(import.meta.url)} ${stub}`, () => parseInParts(texts.get(stub) ?? ""));

  return {
    takeOut: (text) => replaceSchemas(text, stubFor),
    putBack(object, text) {
      if (!text.includes(STUB)) return true;
      const holders = [
        ...listAt(object, "spec", "versions").map((version) => at(version, "schema")),
        at(object, "spec", "validation"),
      ];
      const restored = holders.filter((holder) => {
        const stub = stringAt(holder, "openAPIV3Schema") ?? "";
        const openAPIV3Schema = texts.has(stub) && remember(schemas, stub, () => schemaOf(stub));
        return openAPIV3Schema && Object.assign(holder as object, { openAPIV3Schema });
      });
      return restored.length === text.split(STUB).length - 1;
    },
  };
}

const DATE = /[:[,-] ?\d{4}-\d\d?-\d\d?(?:[Tt ]\d| *(?:[,\]}#]|$))/m;

/** Undefined if kustomize might refuse it or change it: it drops nulls in a patched object, and rewrites dates. */
function parseSchema(text: string): unknown {
  if (mayHaveAliases(text) || DATE.test(text)) return undefined;
  const schema = unlessInvalid(() => parseDocument(mapFile("", text), { schema: KUSTOMIZE_YAML, uniqueKeys: true }));
  return typeof schema === "object" && !holdsOddity(schema) ? schema : undefined;
}

/** A null, or what kustomize may not be able to turn into JSON: a key that is no string, or an infinity. */
function holdsOddity(value: unknown): boolean {
  if (typeof value !== "object") return typeof value === "string" && /^[+-]?\.(?:inf|nan)$/i.test(value);
  const hasOddKey = isFields(value) && Object.keys(value).some((key) => /^(?:-?[\d.]+|true|false|null)$/.test(key));
  return value === null || hasOddKey || Object.values(value).some(holdsOddity);
}

function fieldsWith(value: unknown, test: (text: string) => boolean): [Record<string, unknown>, string][] {
  const found: [Record<string, unknown>, string][] = [];
  const maps = isFields(value) ? [value] : [];
  for (const map of maps) {
    for (const [key, child] of Object.entries(map)) {
      if (isFields(child)) maps.push(child);
      else if (typeof child === "string" && child.startsWith(STUB) && test(child)) found.push([map, key]);
    }
  }
  return found;
}

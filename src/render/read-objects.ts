import { isKubeObject } from "../kube/object.ts";
import { isFields, stringAt } from "../repo/data.ts";
import { InputError } from "../repo/errors.ts";
import { perFile } from "../repo/per-file.ts";
import type { Repo } from "../repo/repo.ts";
import { type MappedText, mapFile, type Span } from "../repo/span.ts";
import type { Manifest, Rewrite } from "./bundle.ts";
import { parseDocument, splitDocuments } from "./parse.ts";
import { stubsOf } from "./schema-stubs.ts";
import { substitute } from "./variables.ts";
import { flattenLists, locatorOf, unlessInvalid } from "./written.ts";

export interface Reading {
  manifests: Manifest[];
  /** Documents that are not objects, and what each lacks. */
  others: { span: () => Span; lacks: string }[];
  /** kubectl reads no further in the file. */
  error?: InputError;
}

/** The objects of one file, as kubectl reads them. Other documents are left out. Throws InputError. */
export function readManifests(repo: Repo, path: string): Manifest[] {
  const { manifests, error } = readFile(repo, path);
  if (error) throw error;
  return manifests;
}

const readAsWritten = perFile((text, path, repo) => readObjects(repo, mapFile(path, text), path));

export function readFile(repo: Repo, path: string, rewrite?: Rewrite): Reading {
  return rewrite?.kind === "variables"
    ? readObjects(repo, mapFile(path, repo.text(path)), path, rewrite)
    : readAsWritten(repo, path);
}

export function readObjects(repo: Repo, source: MappedText, file: string, rewrite?: Rewrite): Reading {
  const reading: Reading = { manifests: [], others: [] };
  try {
    for (const document of splitDocuments(source)) {
      const value = parseSharingSchemas(repo, { ...document, text: substitute(document.text, rewrite) });
      for (const { value: object, locate } of flattenLists({ value, locate: locatorOf(document) })) {
        if (isKubeObject(object)) reading.manifests.push({ object, file, locate });
        else if (object !== null && object !== undefined && !(isFields(object) && Object.keys(object).length === 0)) {
          const lacks = ["apiVersion", "kind"].filter((field) => !stringAt(object, field));
          reading.others.push({ span: () => locate([]), lacks: lacks.map((field) => `\`${field}\``).join(" or ") });
        }
      }
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    reading.error = error;
  }
  return reading;
}

/** A key or value that kubectl reads as a boolean, and kustomize as text, or brackets that may hold one. */
const OLD_BOOLEAN = /[:-] +(?:y|n|yes|no|on|off) *(?:#|$)| (?:y|n|yes|no|on|off):\s|[:-] +[[{][^\]}]/im;

/** As `parseDocument`, but a CRD schema that has been met before is not parsed again. */
export function parseSharingSchemas(repo: Repo, document: MappedText): unknown {
  const stubs = stubsOf(repo);
  const text = stubs.takeOut(document.text);
  if (text === document.text || OLD_BOOLEAN.test(document.text)) return parseDocument(document);
  const object = unlessInvalid(() => parseDocument({ ...document, text }));
  return isKubeObject(object) && stubs.putBack(object, text) ? object : parseDocument(document);
}

import { posix } from "node:path";
import type { Random } from "../support/random.ts";

export type Texts = Record<string, string>;

const VALUE = /^(\s*(?:- )?[\w./-]+: )(\S.*)$/;

function editLines(files: Texts, random: Random, change: (lines: string[], index: number) => void): Texts {
  const path = random.pick(Object.keys(files));
  const lines = files[path].split("\n");
  change(lines, random.below(lines.length));
  return { ...files, [path]: lines.join("\n") };
}

/** Gives one field, picked from all that match, another value. */
function editValue(
  files: Texts,
  random: Random,
  field: RegExp,
  change: (value: string, others: string[]) => string,
): Texts {
  const fields = Object.entries(files).flatMap(([path, text]) =>
    text.split("\n").flatMap((line, index) => {
      const [, key, value] = VALUE.exec(line) ?? [];
      return key && field.test(key) ? [{ path, index, key, value }] : [];
    }),
  );
  if (fields.length === 0) return files;
  const { path, index, key, value } = random.pick(fields);
  const others = fields.filter((other) => other.key.trim() === key.trim()).map((other) => other.value);
  return {
    ...files,
    [path]: files[path]
      .split("\n")
      .with(index, key + change(value, others))
      .join("\n"),
  };
}

function editKustomization(files: Texts, random: Random, fields: string[]): Texts {
  const path = random.pick(Object.keys(files).filter((name) => name.endsWith("kustomization.yaml")));
  return path ? { ...files, [path]: `${files[path]}\n${random.pick(fields)}\n` } : files;
}

/** Moves a file or a folder, and corrects what names it. */
function rename(files: Texts, random: Random): Texts {
  const file = random.pick(Object.keys(files));
  const name = posix.basename(random.chance(0.5) || file.endsWith("kustomization.yaml") ? posix.dirname(file) : file);
  if (name.startsWith(".") || name === "Makefile") return files;
  const asPath = new RegExp(`(?<=^|/|- |-[fk] )${name.replaceAll(".", "\\.")}(?=$|[/ ])`, "gm");
  const moved = (text: string) => text.replace(asPath, `new-${name}`);
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [moved(path), moved(text)]));
}

/** `twin` is another version of the same repository, from which files may be taken. */
export const EDITS: Record<string, (files: Texts, random: Random, twin: Texts) => Texts> = {
  rename,
  "take the twin's files": (files, random, twin) => ({
    ...files,
    ...Object.fromEntries(Object.entries(twin).filter(() => random.chance(0.7))),
  }),
  "delete a file": (files, random) => {
    const { [random.pick(Object.keys(files))]: _, ...rest } = files;
    return rest;
  },
  "delete a document": (files, random) => {
    const path = random.pick(Object.keys(files));
    const documents = files[path].split("---\n");
    return { ...files, [path]: documents.toSpliced(random.below(documents.length), 1).join("---\n") };
  },
  "copy a folder": (files, random) => {
    const dir = posix.dirname(random.pick(Object.keys(files)));
    const copies = Object.entries(files).filter(([path]) => path.startsWith(`${dir}/`));
    return { ...files, ...Object.fromEntries(copies.map(([path, text]) => [path.replace(dir, `${dir}-copy`), text])) };
  },
  "delete a line": (files, random) => editLines(files, random, (lines, index) => lines.splice(index, 1)),
  "swap two lines": (files, random) =>
    editLines(files, random, (lines, index) => lines.splice(index, 2, ...lines.slice(index, index + 2).reverse())),
  "add a comment": (files, random) =>
    editLines(files, random, (lines) =>
      lines.splice(1, 0, `# ${random.pick(["note", "shared", "token", "settings"])}`),
    ),
  suppress: (files, random) =>
    editLines(files, random, (lines, index) =>
      lines.splice(
        index,
        0,
        "# deploylint-ignore schema, missing-crd, apply-order, masked-failure, dangling-reference",
      ),
    ),
  "misspell a value": (files, random) => editValue(files, random, /./, (value) => `${value}x`),
  "borrow a name": (files, random) => editValue(files, random, /ame|app/, (_, others) => random.pick(others)),
  "change an image": (files, random) =>
    editValue(files, random, /image:/, () => random.pick(["app:9", "reloader:1", "7"])),
  "transform an overlay": (files, random) =>
    editKustomization(files, random, [
      "namePrefix: x-",
      "namespace: other",
      "commonAnnotations: {owner: us}",
      "labels: [{pairs: {team: shop}, includeTemplates: true}]",
      "labels: [{pairs: {tier: web}, includeTemplates: true}]",
      "generatorOptions: {disableNameSuffixHash: true}",
      "images: [{name: app, newTag: '3'}]",
    ]),
  "tune an overlay": (files, random) =>
    editKustomization(files, random, [
      `commonAnnotations: {note: ${random.pick(["shared", "token", "other", "7", "a b"])}}`,
      `commonAnnotations: {"${random.pick(["bad key", "example.com/secret", "owner"])}": us}`,
      `replicas: [{name: ${random.pick(["web", "worker", "solo"])}, count: ${random.pick([0, 3, -1])}}]`,
      `labels: [{pairs: {${random.pick(["tier", "squad"])}: ${random.pick(["web", "not valid"])}}, includeTemplates: true}]`,
    ]),
  configure: (files, random) => ({
    ...files,
    ".deploylint.yaml": random.pick([
      "cluster: {complete: true}",
      "rules: {hardening: 'on'}",
      "cluster: {apiGroups: [acme.io]}",
    ]),
  }),
};

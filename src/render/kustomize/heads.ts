import { stringAt } from "../../repo/data.ts";
import { perFile } from "../../repo/per-file.ts";
import type { Repo } from "../../repo/repo.ts";
import { mapFile } from "../../repo/span.ts";
import { splitDocuments } from "../parse.ts";
import { unlessInvalid, writtenIn } from "../written.ts";

/** What a resource file calls one of its objects. */
export interface Head {
  kind: string;
  name: string;
  namespace?: string;
}

/** One for each of `writtenIn`'s documents. Ordinary block YAML is only skimmed, which is many times faster. */
export function headsIn(repo: Repo, file: string): Head[] {
  return unlessInvalid(() => readHeads(repo, file)) ?? [];
}

const readHeads = perFile((text, file, repo): Head[] => {
  const skimmed = splitDocuments(mapFile(file, text)).map((document) => skim(document.text));
  if (skimmed.every((head) => head !== undefined)) return skimmed;
  return writtenIn(repo, file).map(({ value }) => ({
    kind: stringAt(value, "kind") ?? "",
    name: stringAt(value, "metadata", "name") ?? "",
    namespace: stringAt(value, "metadata", "namespace"),
  }));
});

function skim(document: string): Head | undefined {
  const kind = /^kind: +(\w+) *$/m.exec(document)?.[1];
  const [, metadata = ""] = /^metadata: *\n((?: {2}.*\n?|\n)*)/m.exec(document) ?? [];
  const field = (key: RegExp): string | undefined => key.exec(metadata)?.[1];
  const name = field(/^ {2}name: +["']?([\w.:-]+)["']? *$/m);
  return kind && name && !kind.endsWith("List")
    ? { kind, name, namespace: field(/^ {2}namespace: +["']?([^\s"']+)/m) }
    : undefined;
}

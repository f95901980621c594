const SCHEMA_KEY = /openAPIV3Schema:\n/g;
/** The large parts of a Pod's schema, which many CRDs embed. */
const POD_PART_KEY = /(?:affinity|containers|initContainers|ephemeralContainers|volumes):\n/g;

/** Undefined leaves the block as it is. */
type Replace = (block: string) => string | undefined;

/** Replaces the text under each `openAPIV3Schema:` key, which is nearly all of a CRD, with one line's end. */
export function replaceSchemas(text: string, replace: Replace): string {
  return replaceBlocks(text, SCHEMA_KEY, replace);
}

export function replacePodParts(schema: string, replace: Replace): string {
  return replaceBlocks(schema, POD_PART_KEY, replace);
}

function replaceBlocks(text: string, key: RegExp, replace: Replace): string {
  let result = "";
  let done = 0;
  const search = new RegExp(key);
  for (let match = search.exec(text); match; match = search.exec(text)) {
    const indent = text.slice(text.lastIndexOf("\n", match.index) + 1, match.index);
    if (!/^ +$/.test(indent)) continue;
    const start = search.lastIndex;
    // The block is every line that is blank or indented further.
    const next = new RegExp(`\\n {0,${indent.length}}[^ \\n#]`, "g");
    next.lastIndex = start - 1;
    const end = (next.exec(text)?.index ?? text.length - 1) + 1;
    search.lastIndex = end;
    const replacement = replace(text.slice(start, end));
    if (replacement === undefined) continue;
    result += `${text.slice(done, start - 1)} ${replacement}\n`;
    done = end;
  }
  return result + text.slice(done);
}

/** With `keepOffsets`, what follows a schema stays where it was. */
export function withoutSchemas(text: string, keepOffsets = true): string {
  return replaceSchemas(text, (schema) => (keepOffsets ? " ".repeat(Math.max(0, schema.length - 1)) : ""));
}

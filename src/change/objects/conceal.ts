import { groupOf, type KubeObject, nameOf, namespaceOf } from "../../kube/object.ts";
import { remember } from "../../repo/collections.ts";
import { at, type Fields, fieldsAt, isFields } from "../../repo/data.ts";

export const HIDDEN = "(hidden)";

/** Stands where a secret value was. Two can be compared, and neither JSON nor YAML output can reach the value. */
export class Concealed {
  readonly #text: string;

  constructor(value: unknown) {
    this.#text = JSON.stringify(value);
  }

  equals(other: unknown): boolean {
    return other instanceof Concealed && other.#text === this.#text;
  }

  toJSON(): string {
    return HIDDEN;
  }
}

/** Of a Secret, or of a reference to one. Any other field is hidden, so that a misspelt `stringdata` is too. */
const OPEN_FIELDS = new Set(["apiVersion", "kind", "metadata", "type", "immutable", "name", "namespace", "group"]);
const SECRET_FIELDS = new Set(["stringData", "encryptedData", "secretTemplates", "secretGenerator", "sops"]);
/** Annotations in which a tool keeps a copy of the whole object. */
const COPIES = /\/(?:last-applied[\w-]*|original|applied)$/;
/** Ciphertext, a private key, or the text of a Secret or of a patch to one. */
const SECRET_TEXT = /ENC\[|PRIVATE KEY-----|\bstringData\b|\bsecretGenerator\b|\bkind\\*["']?\s*:\s*\\*["']?Secret\b/;

/**
 * Makes copies in which each secret value is Concealed. `rename` is applied to every other string. What two values
 * share, such as a CRD's schema, their copies share too.
 */
export function concealer(rename: (text: string) => string): (value: unknown) => unknown {
  const copies = new Map<Fields, Fields>();
  return function conceal(value): unknown {
    if (typeof value === "string") return SECRET_TEXT.test(value) ? new Concealed(value) : rename(value);
    if (Array.isArray(value)) return value.map(conceal);
    if (!isFields(value) || value instanceof Concealed) return value;
    return remember(copies, value, () =>
      mapFields(value.kind === "Secret" ? withCopiesConcealed(value) : value, (child, key) =>
        isSecretField(value, key) ? concealAll(child) : conceal(child),
      ),
    );
  };
}

/** Any annotation of a Secret that holds JSON or several lines may be some tool's copy of its data. */
function withCopiesConcealed(secret: Fields): Fields {
  const annotations = at(secret, "metadata", "annotations");
  if (!isFields(annotations)) return secret;
  const hide = (text: unknown): unknown => (/[{\n]/.test(String(text)) ? new Concealed(text) : text);
  return { ...secret, metadata: { ...fieldsAt(secret, "metadata"), annotations: mapFields(annotations, hide) } };
}

function isSecretField(holder: Fields, key: string): boolean {
  if (SECRET_FIELDS.has(key) || COPIES.test(key)) return true;
  if (holder.kind === "Secret") return !OPEN_FIELDS.has(key) && (key === "data" || "metadata" in holder);
  return /^patch/.test(key) && at(holder, "target", "kind") === "Secret";
}

/** The keys of a map stay, since a reviewer needs to know which one changed. */
function concealAll(value: unknown): unknown {
  if (value instanceof Concealed) return value;
  if (!isFields(value)) return new Concealed(value);
  const [strays, keys] = [true, false].map((wanted) =>
    Object.entries(value).filter((entry) => isStrayLine(entry) === wanted),
  );
  const concealed = mapFields(Object.fromEntries(keys ?? []), (child) => new Concealed(child));
  return strays?.length ? { ...concealed, "(other lines)": new Concealed(strays) } : concealed;
}

/** A value that wraps in an env file gives a key made of the rest of that value, with nothing or `=` after it. */
function isStrayLine([key, value]: [string, unknown]): boolean {
  return !/^[\w.-]+$/.test(key) || (["", "PQ=="].includes(value as string) && !/^(?:[A-Z\d_]+|[a-z_.-]+)$/.test(key));
}

function mapFields(fields: Fields, change: (value: unknown, key: string) => unknown): Fields {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, change(value, key)]));
}

/** Shorter values, and shorter lines of a file, turn up by chance. */
const MIN_COPY_LENGTH = { value: 6, line: 20 };

/** Hides the values of these objects' Secrets in a line that copies one, as `replacements` and templates do. */
export function copyHider(objects: readonly KubeObject[]): (line: string) => string {
  const names = new Set(objects.flatMap((object) => [nameOf(object), namespaceOf(object)]));
  const values = objects
    .filter((object) => object.kind === "Secret" && groupOf(object) === "")
    .flatMap((secret) => {
      const encoded = Object.values(fieldsAt(secret, "data")).map(String);
      const decoded = encoded.map((text) => Buffer.from(text, "base64").toString());
      return [...encoded, ...decoded, ...Object.values(fieldsAt(secret, "stringData")).map(String)];
    })
    .flatMap((value) => {
      const lines = value.match(/\S(?:.*\S)?/g) ?? [];
      return lines.filter(({ length }) => length >= MIN_COPY_LENGTH[lines.length > 1 ? "line" : "value"]);
    })
    .filter((value) => !names.has(value))
    // As YAML quotes it, too.
    .flatMap((value) => [value, value.replaceAll("'", "''"), JSON.stringify(value).slice(1, -1)]);
  const longestFirst = [...new Set(values)].sort((a, b) => b.length - a.length);
  return (line) => longestFirst.reduce((text, value) => text.replaceAll(value, HIDDEN), line);
}

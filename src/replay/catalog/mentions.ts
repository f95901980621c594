import { DELETE_ANNOTATION } from "../../kube/appliers/cvo.ts";
import { builtinKind } from "../../kube/builtin.ts";
import type { ObjectRef } from "../../kube/object.ts";
import { memoised, remember } from "../../repo/collections.ts";
import type { FileText } from "./texts.ts";

/** A text can have an object created only if it also speaks of that kind of object. */
const KIND_WORDS = Object.entries({
  Secret: /secret/i,
  ConfigMap: /config.?map|\bcm\b/i,
  ServiceAccount: /service.?account|\bsa\b/i,
  Role: /role/i,
  ClusterRole: /cluster.?role/i,
  Service: /\bservice\b|\bsvc\b|expose|helm/i,
  PersistentVolumeClaim: /pvc|claim/i,
  PriorityClass: /priority.?class/i,
  RuntimeClass: /runtime.?class/i,
});
const WORD = /[a-z\d][a-z\d.:-]*[a-z\d]/g;
/** In a built-in object, such a line names the object itself, selects, or refers to another: it creates nothing else. */
const PLAIN_FIELD =
  /^[ -]*(?:name|secretName|serviceAccountName|serviceAccount|claimName|serviceName|image|app|[\w.]+\/(?:name|instance|component|part-of)): .*$/gm;

/** Whether a file defines an object of this kind and name, or names it where a script or controller could act on it. */
export function mentionIndex(files: readonly FileText[]): (ref: ObjectRef) => boolean {
  const words = new Map<string, Set<string>>();
  for (const file of files) {
    for (const [kind, names] of mentionsIn(file)) {
      const known = remember(words, kind, () => new Set<string>());
      for (const name of names) known.add(name);
    }
  }
  return ({ kind, name }) => words.get(kind)?.has(name) === true;
}

type Mentions = [kind: string, names: readonly string[]][];

export const mentionsIn = memoised(({ path, text }: FileText): Mentions => {
  if (!/\.ya?ml$/.test(path)) return wordsIn(text);
  return text.split(/^---/m).flatMap((document): Mentions => {
    const kind = /^kind: *["']?(\w+)/m.exec(document)?.[1] ?? "";
    if (kind === "CustomResourceDefinition" || document.includes(DELETE_ANNOTATION)) return [];
    if (!builtinKind("", kind) && !kind.endsWith("Route")) {
      // A custom resource that names a ServiceAccount or a role nearly always uses it, and does not make it.
      const isResource =
        /^metadata:/m.test(document) &&
        !/^(?:HelmRelease|Application|ApplicationSet|ClusterConfig|Template|Policy)$/.test(kind);
      return wordsIn(document).filter(([other]) => !isResource || !/Account|Role/.test(other));
    }
    const ownName = /^metadata:.*\n(?:[ #].*\n|\n)*? {1,4}name: *["']?([^\s"']+)/m.exec(document)?.[1];
    const mayCreateOthers = /\b(?:kubectl|oc) |-secret-name|certgen/.test(document);
    return [[kind, ownName ? [ownName] : []], ...(mayCreateOthers ? wordsIn(document.replace(PLAIN_FIELD, "")) : [])];
  });
});

function wordsIn(text: string): Mentions {
  const kinds = KIND_WORDS.filter(([, pattern]) => pattern.test(text));
  const words = kinds.length > 0 ? [...new Set(text.match(WORD))] : [];
  return kinds.map(([kind]) => [kind, words]);
}

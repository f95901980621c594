import { type KubeObject, namespaceOf } from "../../kube/object.ts";
import type { BundleSource, Manifest } from "../../render/bundle.ts";
import { mayRename } from "../../render/kustomize/kustomization.ts";
import { remember } from "../../repo/collections.ts";
import { textOrNothing } from "../../repo/repo.ts";
import { mayDeclare, mayLeadToFolder, namesOf } from "./kinds.ts";
import type { Context } from "./sync.ts";

/** Where a source's objects land. */
export interface Landing {
  cluster: string;
  namespace?: string;
}

export interface Sought {
  kind: string;
  name: string;
}

/** The objects of one plan's clusters, rendered only as far as finding the controllers' work needs. */
export interface Inventory {
  /** The objects of the sources that may hold a Flux or Argo CD object. The others are put aside. */
  add(sources: readonly BundleSource[], landing: Landing): Promise<Manifest[]>;
  find(cluster: string, kind: string, name: string, namespace: string | undefined): KubeObject | undefined;
  /** Renders the sources put aside that may define one of these objects. False if there is none. */
  lookFor(objects: readonly Sought[]): Promise<boolean>;
}

export function inventoryOf(context: Context): Inventory {
  const { repo, renderer } = context;
  const objects = new Map<string, { object: KubeObject; namespace?: string }[]>();
  const aside = new Set<{ source: BundleSource; landing: Landing; searched: Set<string> }>();

  function record(manifests: readonly Manifest[], landing: Landing): void {
    for (const { object } of manifests) {
      const entry = { object, namespace: namespaceOf(object) ?? landing.namespace };
      for (const name of namesOf(object)) remember(objects, `${landing.cluster} ${name}`, () => []).push(entry);
    }
  }

  async function render(items: readonly { source: BundleSource; landing: Landing }[]): Promise<Manifest[]> {
    const rendered = await Promise.all(
      items.map(async ({ source, landing }) => ({ landing, bundle: await renderer.render(source) })),
    );
    for (const { bundle, landing } of rendered) record(bundle.manifests, landing);
    return rendered.flatMap(({ bundle }) => bundle.manifests);
  }

  return {
    add(sources, landing) {
      const wanted = sources.filter(
        (source) =>
          source.kind === "objects" || (mayHoldDeclarations(source, context) && !isPassedOver(source, context)),
      );
      for (const source of sources) if (!wanted.includes(source)) aside.add({ source, landing, searched: new Set() });
      return render(wanted.map((source) => ({ source, landing })));
    },
    find: (cluster, kind, name, namespace) =>
      objects
        .get(`${cluster} ${kind}/${name}`)
        ?.findLast((entry) => !namespace || !entry.namespace || entry.namespace === namespace)?.object,
    async lookFor(sought) {
      const wanted = [...aside].filter(({ source, searched }) => {
        const fresh = sought.filter(
          ({ kind, name }) => !searched.has(`${kind}/${name}`) && searched.add(`${kind}/${name}`),
        );
        if (fresh.length === 0) return false;
        const texts =
          source.kind === "inline"
            ? [source.text.text]
            : Array.from(renderer.inputsOf(source), (path) => textOrNothing(repo, path));
        const holds = (part: string): boolean => texts.some((text) => text.includes(part));
        const renames = [...texts, fieldsLaidOver(source)].some(mayRename);
        const mayCompose = (kind: string): boolean =>
          renames || texts.some((text) => text.includes(`kind: ${kind}\n`) && /^ {1,4}name: .*\$\{/m.test(text));
        // All else that is sought is a source of Flux's.
        return fresh.some(
          ({ kind, name }) =>
            (kind === "ConfigMap" || kind === "Secret" || holds("source.")) && (holds(name) || mayCompose(kind)),
        );
      });
      for (const item of wanted) aside.delete(item);
      await render(wanted);
      return wanted.length > 0;
    },
  };
}

function fieldsLaidOver(source: BundleSource): string {
  return source.kind === "kustomize" ? JSON.stringify(source.overlay?.fields ?? {}) : "";
}

function isPassedOver(source: BundleSource, { repo, renderer, passesOver }: Context): boolean {
  return (
    passesOver !== undefined &&
    source.kind === "kustomize" &&
    !mayLeadToFolder(fieldsLaidOver(source)) &&
    ![...renderer.inputsOf(source)].some((path) => mayLeadToFolder(textOrNothing(repo, path))) &&
    // Last, since asking is what marks the survey as partial.
    passesOver(source)
  );
}

/** Patches cannot add an object, so a source holds one only if one of its files does. */
export function mayHoldDeclarations(source: BundleSource, { scan, renderer }: Context): boolean {
  switch (source.kind) {
    case "inline":
      return mayDeclare(source.text.text);
    case "objects":
      return source.objects.some((object) => mayDeclare(JSON.stringify(object)));
    case "remote":
    case "unknown":
      return false;
    default:
      return scan.files.length > 0 && [...renderer.inputsOf(source)].some(scan.mayDeclare);
  }
}

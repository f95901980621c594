import { isDeepStrictEqual } from "node:util";
import { refKey, refOf } from "../../kube/object.ts";
import type { Manifest } from "../../render/bundle.ts";
import { groupBy, uniqueBy } from "../../repo/collections.ts";
import { isKnown } from "../../repo/unknown.ts";
import { readApplication } from "./argocd/application.ts";
import { applicationsOf, type Generated } from "./argocd/application-set.ts";
import { claimsOfRendered } from "./claims.ts";
import { bootstrapOf, FLUX_NAMESPACE } from "./flux/bootstrap.ts";
import { dependenciesOf } from "./flux/dependencies.ts";
import { readHelmRelease } from "./flux/helm-release.ts";
import { readKustomization } from "./flux/kustomization.ts";
import type { Inventory, Landing, Sought } from "./inventory.ts";
import { isArgoCd, roleOf } from "./kinds.ts";
import { type Context, type Declared, type Scope, type Sync, unknownSource, type Work } from "./sync.ts";

const MAX_SYNCS = 5000;
const MAX_NESTING = 20;

/** How objects came to a cluster. */
export type Arrival = Landing & Pick<Declared, "parent" | "start" | "underClusterRoot">;

/** The objects among these that set a controller to work, with the ones that those generate. */
export function declaredIn(manifests: readonly Manifest[], arrival: Arrival, context: Context): Declared[] {
  const { cluster: home, namespace, parent, start } = arrival;
  return manifests.flatMap((written) => {
    const role = roleOf(written.object);
    if (!role) return [];
    const bootstrap = bootstrapOf(context.repo, context.origins.resolve, written);
    const generated: Generated[] =
      role === "application-set"
        ? applicationsOf(written, context)
        : [...new Set([role === "flux-instance" ? undefined : written, bootstrap])].flatMap((manifest) =>
            manifest ? [{ manifest }] : [],
          );
    return generated.map(({ manifest, ifCluster }) => {
      const ref = refOf(manifest.object);
      ref.namespace ??=
        refOf(written.object).namespace ?? namespace ?? (isArgoCd(manifest.object) ? undefined : FLUX_NAMESPACE);
      const underClusterRoot =
        arrival.underClusterRoot || manifest === bootstrap || (role === "kustomization" && ref.name === FLUX_NAMESPACE);
      return { manifest, ref, home, parent, start, underClusterRoot, ifCluster };
    });
  });
}

/** Objects of one name on one cluster are one, unless a script applies them in different arms of a condition. */
function identityOf({ home, ref, start, ifCluster, manifest }: Declared): string {
  const unnamed = isKnown(ref.name) ? undefined : [ifCluster, manifest.file, manifest.object.spec];
  return JSON.stringify([home, ref.kind, isArgoCd(manifest.object) ? ref.name : refKey(ref), start?.branches, unnamed]);
}

interface Attempt {
  sync: Sync;
  /** Lookups that found nothing. */
  misses: (Sought & { retry(): unknown })[];
}

/** Follows these objects, and all that they apply in turn. Each round renders its bundles in parallel. */
export async function follow(first: readonly Declared[], inventory: Inventory, context: Context): Promise<Sync[]> {
  const syncs: Sync[] = [];
  let { origins } = context;
  const seen = new Set<string>();
  const unseen = (items: readonly Declared[]): Declared[] =>
    items.filter((item) => !seen.has(identityOf(item)) && seen.add(identityOf(item)));

  function attempt(declared: Declared): Attempt {
    const misses: Attempt["misses"] = [];
    const find: Scope["find"] = (kind, name, namespace) => {
      const retry = () => inventory.find(declared.home, kind, name, namespace);
      if (!retry()) misses.push({ kind, name, retry });
      return retry();
    };
    const work = read(declared, { ...context, origins, find });
    if (syncs.length < MAX_SYNCS && depthOf(declared) < MAX_NESTING) return { sync: { ...declared, work }, misses };
    const reason = `a plan follows at most ${MAX_SYNCS} Flux and Argo CD objects, nested at most ${MAX_NESTING} deep`;
    return { sync: { ...declared, work: { ...work, sources: [unknownSource(declared, reason)] } }, misses: [] };
  }

  async function render(sync: Sync): Promise<Declared[]> {
    const landing = { cluster: sync.work.cluster ?? sync.home, namespace: sync.work.namespace };
    const manifests = await inventory.add(sync.work.sources, landing);
    return declaredIn(
      manifests,
      { ...landing, parent: sync, start: sync.start, underClusterRoot: sync.underClusterRoot },
      context,
    );
  }

  /** A Kustomization that applies itself, or its own variables, ends up working from what it applied. */
  async function settle({ sync, misses }: Attempt): Promise<{ sync: Sync; children: Declared[] }> {
    const children = await render(sync);
    const applied = children.find((child) => identityOf(child) === identityOf(sync));
    const isPatched = applied && !isDeepStrictEqual(applied.manifest.object.spec, sync.manifest.object.spec);
    if (!isPatched && !misses.some(({ retry }) => retry())) return { sync, children };
    const again = attempt({ ...sync, manifest: applied?.manifest ?? sync.manifest }).sync;
    return { sync: again, children: await render(again) };
  }

  let pending = unseen(first);
  while (pending.length > 0) {
    const claims = claimsOfRendered(pending);
    if (claims.length > 0) origins = origins.with(claims);
    const attempts = pending.map(attempt);
    let due = attempts.filter(({ misses }) => misses.length === 0);
    if (due.length === 0) {
      const missed = uniqueBy(
        attempts.flatMap(({ misses }) => misses),
        ({ kind, name }) => `${kind}/${name}`,
      );
      if (await inventory.lookFor(missed)) continue;
      due = likeliestSuppliers(attempts);
    }
    const done = new Set(due);
    const settled = await Promise.all(due.map(settle));
    syncs.push(...settled.map(({ sync }) => sync));
    pending = [
      ...attempts.filter((item) => !done.has(item)).map(({ sync }) => sync),
      ...unseen(settled.flatMap(({ children }) => children)),
    ];
  }
  // A guessed cluster for which the repository has no folder is not registered here.
  return syncs.filter(({ ifCluster, work }) => ifCluster === undefined || !work.missingPath);
}

function depthOf({ parent }: Declared): number {
  return parent ? depthOf(parent) + 1 : 0;
}

function read(declared: Declared, scope: Scope): Work {
  const role = roleOf(declared.manifest.object);
  if (role === "kustomization") return readKustomization(declared, scope);
  return role === "helm-release" ? readHelmRelease(declared, scope) : readApplication(declared, scope);
}

/** All lack something. Those that may apply what the others lack go first: Kustomizations that wait for no other. */
function likeliestSuppliers(attempts: readonly Attempt[]): Attempt[] {
  const names = new Set(attempts.map(({ sync }) => refKey(sync.ref)));
  const byRank = groupBy(attempts, ({ sync: { manifest, ref } }): number => {
    if (ref.kind !== "Kustomization") return 2;
    return dependenciesOf(manifest.object, ref).some((dependency) => names.has(refKey(dependency.ref))) ? 1 : 0;
  });
  return byRank.get(Math.min(...byRank.keys())) ?? [];
}

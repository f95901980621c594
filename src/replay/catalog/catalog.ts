import { posix } from "node:path";
import { isNamedLike, supplierTable } from "../../kube/suppliers/match.ts";
import { coversGroup } from "../../kube/suppliers/supplier.ts";
import { once, remember } from "../../repo/collections.ts";
import type { Config } from "../../repo/config.ts";
import type { Repo } from "../../repo/repo.ts";
import type { Catalog, GroupSupply } from "../facts.ts";
import { addressesIn, isManifest, OLM_PACKAGE } from "./addresses.ts";
import { crdIndex } from "./crds.ts";
import { mentionIndex } from "./mentions.ts";
import { deployTexts, type FileText } from "./texts.ts";

/** Each starts with a rare word and looks behind it, which is many times faster than trying every line. */
const OPENSHIFT_SIGNS = [
  /openshift\.io\/(?<=^apiVersion: *["']?[\w.]+\.openshift\.io\/)/m,
  /openshift-(?<=^ *(?:source)?[nN]amespace: *["']?openshift-)/m,
  /oc (?<=^[ \t]*@?oc ) *(?:apply|create|adm|new-project) /m,
];

const catalogs = new WeakMap<Repo, Catalog>();

export function catalogOf(repo: Repo, config: Config): Catalog {
  return remember(catalogs, repo, () => createCatalog(repo, config));
}

function createCatalog(repo: Repo, config: Config): Catalog {
  const texts = once(() => deployTexts(repo));
  const crds = crdIndex(repo, config.cluster?.crds ?? [], texts);
  const suppliers = supplierTable(config.suppliers);
  const addressesOf = (files: readonly FileText[]): string[] => [...new Set(files.flatMap(addressesIn))];
  const inManifests = once(() => addressesOf(texts().filter(isManifest)));
  const inBootstrap = once(() => addressesOf(texts().filter((file) => !isManifest(file) && !isRenderInput(file.path))));
  const inRenderInputs = once(() => addressesOf(texts().filter(({ path }) => isRenderInput(path))));
  const mentions = once(() => mentionIndex(texts()));
  const commentedOut = once(() => new Set(texts().flatMap(commentedFoldersIn)));
  const declares = (group: string): boolean =>
    coversGroup(config.cluster?.apiGroups ?? [], group) || crds.isConfigured(group);

  function supplyOf(group: string): GroupSupply {
    const installs = (address: string): boolean => {
      const supplier = suppliers.identify(address);
      return supplier ? coversGroup(supplier.groups, group) : isNamedLike(address, group);
    };
    if (declares(group) || inBootstrap().some(installs)) return "beforehand";
    if (crds.defines(group) || inManifests().some(installs) || inRenderInputs().some(installs)) return "somewhere";
    // A well-known group comes from a well-known supplier. Any other may come from any operator that is not known.
    const isUnknownOperator = (address: string): boolean =>
      (address.startsWith(OLM_PACKAGE) || /(?:operator|controller|crds?)$/.test(address)) &&
      !suppliers.identify(address);
    const all = [...inManifests(), ...inBootstrap(), ...inRenderInputs()];
    return !suppliers.usualFor(group) && all.some(isUnknownOperator) ? "perhaps" : "nowhere";
  }

  const supplies = new Map<string, GroupSupply>();
  return {
    crdsOf: crds.of,
    declares,
    supplies: (group) => remember(supplies, group, () => supplyOf(group)),
    mayCreate: (ref) => mentions()(ref),
    isCommentedOut: (dir) => commentedOut().has(dir),
    targetsOpenShift: once(() =>
      texts().some(({ path, text }) => !path.endsWith(".md") && OPENSHIFT_SIGNS.some((sign) => sign.test(text))),
    ),
  };
}

export function commentedFoldersIn({ path, text }: FileText): string[] {
  if (!/(?:^|\/)kustomization\.ya?ml$/.test(path)) return [];
  return Array.from(text.matchAll(/^ *# *- +(\.\.\/[\w./-]*\w)/gm), ([, folder = ""]) =>
    posix.join(posix.dirname(path), folder),
  );
}

/** Part of a bundle, though it need not look like a manifest. */
function isRenderInput(path: string): boolean {
  return /(?:^|\/)(?:kustomization|Chart|values[^/]*)\.ya?ml$/.test(path);
}

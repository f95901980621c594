import { memoised } from "../../repo/collections.ts";
import type { FileText } from "./texts.ts";

/** Marks the address of an OLM package, which is always an operator. */
export const OLM_PACKAGE = "olm-package/";

const REMOTE = /(?:(?:https?|oci):\/\/|github\.com\/)[^\s"')]+/g;
const REMOTE_FIELD =
  /^[ -]*(?:(?:url|repoURL|repo|repository|package|base) *[:=] *|- )["']?((?:(?:https?|oci):\/\/|github\.com\/)[^\s"']+)/gm;
const CHART_FIELD = /^[ -]*(?:chart|packageName|chart_ref) *[:=] *["']?([^\s"'#{]+)/gm;
const LISTS_CHARTS = /^(?:helmCharts|dependencies|releases):/m;
const LIST_NAME = /^[ -]{2,4}name: *["']?([\w.-]+)/gm;
const SUBSCRIPTION = /^kind: *["']?Subscription\b/m;
const SPEC_NAME = /^spec:.*\n(?:[ #].*\n|\n)*? {2}name: *["']?([\w.-]+)/gm;
const HELM_COMMAND = /helm\W.*\b(?:install|upgrade|template)\b/i;
const HELM_CHART = /[\w.-]+\/[\w.-]+(?![\w./-])|(?<= )[a-z][\w-]+(?=.* --repo)/g;
const APPLY_COMMAND = /(?:kubectl|KUBECTL|\boc)\W.*\b(?:apply|create)\b/;
const INSTALLER = /\b(?:flux|istioctl|cilium|linkerd|clusterctl|olm) +(?:install|bootstrap|init)\b/g;

/** The charts, URLs, packages and installers that a file names. It errs towards too many: these only silence warnings. */
export const addressesIn = memoised(({ path, text }: FileText): string[] => {
  // An AppProject lists the sources that are allowed, not those that are installed.
  if (path.endsWith(".md") || text.includes("openAPIV3Schema") || /^kind: AppProject$/m.test(text)) return [];
  const captured = (pattern: RegExp): string[] => Array.from(text.matchAll(pattern), ([, found = ""]) => found);
  const isOlm = SUBSCRIPTION.test(text) && text.includes("operators.coreos.com");
  return [
    ...captured(REMOTE_FIELD),
    ...captured(CHART_FIELD),
    ...(LISTS_CHARTS.test(text) ? captured(LIST_NAME) : []),
    ...(isOlm ? captured(SPEC_NAME).map((name) => OLM_PACKAGE + name) : []),
    ...(isManifest({ path, text }) ? [] : addressesInCommands(text)),
  ];
});

export function isManifest({ path, text }: FileText): boolean {
  return /\.ya?ml$/.test(path) && /^kind:/m.test(text);
}

function addressesInCommands(text: string): string[] {
  const lines = text
    .replaceAll("\\\n", " ")
    .split("\n")
    .filter((line) => line.length < MAX_COMMAND_LENGTH && !/^\s*#/.test(line));
  const helmLines = lines.filter((line) => HELM_COMMAND.test(line));
  // The URL is often in a variable, on another line.
  const usesUrls = helmLines.length > 0 || lines.some((line) => APPLY_COMMAND.test(line));
  return [
    ...helmLines.flatMap((line) => line.match(HELM_CHART) ?? []),
    ...lines.flatMap((line) => [...(line.match(INSTALLER) ?? []), ...((usesUrls && line.match(REMOTE)) || [])]),
  ];
}

const MAX_COMMAND_LENGTH = 2000;

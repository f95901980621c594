import { remember } from "../../repo/collections.ts";
import { UNKNOWN } from "../../repo/unknown.ts";
import { withoutStreams } from "../shell/streams.ts";

/** A command line as Go's flag libraries read it: flags and other words in any order. */
export interface Arguments {
  /** Those that are not flags or their values, up to `--`. */
  words: string[];
  /** In order, each as its name with dashes and its value. A switch has the value `true`. */
  flags: [string, string][];
  /** An unknown word was passed over, which may have been any flags. */
  isOpen: boolean;
  /** The last value given under any of these names. */
  get(...names: string[]): string | undefined;
  all(...names: string[]): string[];
  has(...names: string[]): boolean;
}

const wordSets = new Map<string, ReadonlySet<string>>();

/** For the lists of flags, verbs and programs in this folder's code. */
export function wordsOf(list: string): ReadonlySet<string> {
  return remember(wordSets, list, () => new Set(list.split(/\s+/)));
}

/** `valued` lists, between spaces, the flags that take the next word as their value. */
export function parseArguments(args: readonly string[], valued: string): Arguments {
  const withValue = wordsOf(valued);
  const words: string[] = [];
  const flags: [string, string][] = [];
  const queue = args.map(withoutStreams).reverse();
  for (let arg = queue.pop(); arg !== undefined && arg !== "--"; arg = queue.pop()) {
    const [, name, value] = /^(--[^=]+|-[^-=][^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
    if (name === undefined) words.push(arg);
    else if (withValue.has(name)) flags.push([name, value ?? queue.pop() ?? UNKNOWN]);
    else if (name.startsWith("--") || name.length === 2) flags.push([name, value ?? "true"]);
    else if (withValue.has(name.slice(0, 2))) flags.push([name.slice(0, 2), arg.slice(2)]);
    else queue.push(`-${arg.slice(2)}`, name.slice(0, 2));
  }
  const all = (...names: string[]): string[] =>
    flags.filter(([name]) => names.includes(name)).map(([, value]) => value);
  const start = words.findIndex((word) => word !== UNKNOWN);
  return {
    words: start < 0 ? words : words.slice(start),
    flags,
    isOpen: start > 0,
    all,
    get: (...names) => all(...names).at(-1),
    has: (...names) => !["false", "none", undefined].includes(all(...names).at(-1)),
  };
}

import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "../tools/folders.ts";

/** Content, found by a digest of everything that decides it. No fault of the cache is ever an error. */
export interface RenderCache {
  isOn: boolean;
  get(key: string): Buffer | undefined;
  set(key: string, content: string | Buffer): void;
  /** Drops the entries that were used longest ago, down to the size limit. */
  trim(): void;
}

export const NO_CACHE: RenderCache = { isOn: false, get: () => undefined, set() {}, trim() {} };

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function digest(content: string | Buffer): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Stands for a module's code in a key: in the bundle, its name holds a hash of that and of all that it imports. */
export function codeAt(url: string): string {
  return url.slice(url.lastIndexOf("/") + 1);
}

/** Plain data that `inputs` decides. An undefined result is not kept. */
export function cached<T>(cache: RenderCache, inputs: string, compute: () => T): T {
  if (!cache.isOn) return compute();
  const key = digest(inputs);
  const kept = cache.get(key);
  if (kept) return JSON.parse(kept.toString());
  const value = compute();
  if (value !== undefined) cache.set(key, JSON.stringify(value));
  return value;
}

/**
 * Each entry is encrypted under its key, which is stored nowhere. So only someone who has every input, and with them
 * any Secret in the result, can read it, and a damaged entry fails to decrypt.
 */
export function openCache(): RenderCache {
  const folder = join(cacheFolder(), "renders");
  const fileOf = (key: string): string => join(folder, digest(`name of ${key}`).slice(0, 40));
  let hasGrown = false;
  return {
    isOn: true,
    get: (key) =>
      attempt(() => {
        const sealed = readFileSync(fileOf(key));
        const cipher = createDecipheriv("aes-256-gcm", Buffer.from(key, "hex"), sealed.subarray(0, NONCE_BYTES));
        cipher.setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
        const content = cipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES));
        cipher.final();
        attempt(() => utimesSync(fileOf(key), new Date(), new Date()));
        return content;
      }),
    set(key, content) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv("aes-256-gcm", Buffer.from(key, "hex"), nonce);
      const body = [cipher.update(content), cipher.final()];
      const partial = `${fileOf(key)}.${nonce.toString("hex")}`;
      try {
        if (!hasGrown) mkdirSync(folder, { recursive: true, mode: 0o700 });
        hasGrown = true;
        writeFileSync(partial, Buffer.concat([nonce, cipher.getAuthTag(), ...body]));
        renameSync(partial, fileOf(key));
      } catch {
        attempt(() => rmSync(partial));
      }
    },
    trim() {
      if (hasGrown) attempt(() => trimFolder(folder, (Number(process.env.DEPLOYLINT_CACHE_MB) || 256) * 2 ** 20));
    },
  };
}

function trimFolder(folder: string, limit: number): void {
  const entries = readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? { path, size: stats.size, used: stats.mtimeMs } : [];
  });
  let total = 0;
  for (const { path, size } of entries.sort((a, b) => b.used - a.used)) {
    total += size;
    if (total > limit) rmSync(path, { force: true });
  }
}

function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

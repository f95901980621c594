// Builds the CLI and the Action into dist/, or into the folder given as the first argument.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";

const project = resolve(import.meta.dirname, "..");
const outdir = resolve(process.argv[2] ?? join(project, "dist"));

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  absWorkingDir: project,
  entryPoints: { cli: "src/cli/main.ts", action: "src/action/main.ts", post: "src/action/post.ts" },
  outdir,
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // The ES module builds its parser state with a spread, which makes it twice as slow on Node 20.
  alias: { "js-yaml": "./node_modules/js-yaml/dist/js-yaml.cjs.js" },
  loader: { ".md": "text" },
  legalComments: "none",
  metafile: true,
  // Bundled CommonJS packages require Node's built-in modules.
  banner: {
    js: 'import{createRequire as __createRequire}from"node:module";const require=__createRequire(import.meta.url);',
  },
});

const packageFolders = new Set(
  Object.keys(metafile.inputs).flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []),
);
const notices = [...packageFolders].map((folder) => {
  const read = (name) => readFileSync(resolve(project, folder, name), "utf8");
  const { name, version, license } = JSON.parse(read("package.json"));
  const licenceFiles = readdirSync(resolve(project, folder)).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [
    `${name} ${version} (${license})`,
    ...licenceFiles.map((file) => read(file).replaceAll("\r", "").trim()),
  ].join("\n\n");
});
writeFileSync(
  join(outdir, "THIRD-PARTY-NOTICES.txt"),
  `${[...new Set(notices)].sort().join(`\n\n${"-".repeat(80)}\n\n`)}\n`,
);
writeFileSync(join(outdir, "package.json"), '{ "type": "module" }\n');

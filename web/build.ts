// Usage: build PROTOC OUTPUT.cpp
// Bundles the reader, and writes it as the table that node/site/site_files.h declares.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, extname, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build, type Metafile } from "esbuild";

const [protoc, output] = process.argv.slice(2);
if (!protoc || !output) throw new Error("usage: build PROTOC OUTPUT.cpp");

const contentTypes: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** The script and all that it imports at once, so that the browser need not find them one after another. */
function eagerScripts(metafile: Metafile, script: string): string[] {
  const imports = metafile.outputs[script]?.imports.filter(({ kind }) => kind === "import-statement") ?? [];
  return [...new Set([script, ...imports.flatMap(({ path }) => eagerScripts(metafile, path))])];
}

function page(metafile: Metafile): string {
  const made = (entry: string) => {
    const found = Object.entries(metafile.outputs).find(([, { entryPoint }]) => entryPoint === entry);
    if (!found) throw new Error(`nothing was made from ${entry}`);
    return found[0];
  };
  const [script, ...imported] = eagerScripts(metafile, made("src/main.tsx"));
  const icon = Object.keys(metafile.outputs).find((path) => path.endsWith(".svg"));
  const links = [
    `<link rel="icon" href="/${icon ?? ""}" />`,
    `<link rel="stylesheet" href="/${made("src/styles/site.css")}" />`,
    `<script type="module" src="/${script ?? ""}"></script>`,
    ...imported.map((path) => `<link rel="modulepreload" href="/${path}" />`),
  ];
  return readFileSync("src/index.html", "utf8").replace("<!-- assets -->", links.join("\n    "));
}

/** The bundled packages' licences ask that their notices travel with them. */
function notices(metafile: Metafile): string {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  const notice = (folder: string) => {
    const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8")) as Record<string, string>;
    const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name ?? ""}: ${license ?? ""}`, ...texts.map((file) => readFileSync(`${folder}/${file}`, "utf8"))];
  };
  return [...new Set(folders)].sort().flatMap(notice).join("\n\n");
}

function literal(bytes: Buffer): string {
  const octal = (letter: string) => "\\" + letter.charCodeAt(0).toString(8).padStart(3, "0");
  return `{"${bytes.toString("latin1").replace(/[^ -~]|["\\?]/g, octal)}", ${bytes.length}}`;
}

function tableRow([path, bytes]: [string, Buffer]): string {
  const type = contentTypes[extname(path)];
  if (!type) throw new Error(`${path} has no content type`);
  const gzipped = gzipSync(bytes, { level: 9 });
  const hash = createHash("sha256").update(bytes).digest("hex").slice(0, 16);
  const smaller = gzipped.length < 0.9 * bytes.length ? literal(gzipped) : "{}";
  return `{"${path}", "${type}", "${hash}", ${literal(bytes)}, ${smaller}},`;
}

const protos = readdirSync("../proto/crosscheck/v1").map((name) => `crosscheck/v1/${name}`);
execFileSync(protoc, [
  "--proto_path=../proto",
  "--plugin=node_modules/.bin/protoc-gen-es",
  "--es_out=target=ts:generated",
  ...protos.filter((name) => name.endsWith(".proto")),
]);

const { metafile, outputFiles } = await build({
  entryPoints: ["src/main.tsx", "src/styles/site.css"],
  entryNames: "[name]-[hash]",
  outdir: "assets",
  publicPath: "/assets",
  loader: { ".woff2": "file", ".svg": "file" },
  target: ["es2022", "chrome111", "firefox115", "safari16.4"],
  format: "esm",
  bundle: true,
  splitting: true,
  minify: true,
  metafile: true,
  write: false,
});

const files: [string, Buffer][] = [
  ["/index.html", Buffer.from(page(metafile))],
  ["/licences.txt", Buffer.from(notices(metafile))],
  ...outputFiles.map(({ path, contents }): [string, Buffer] => [`/assets/${basename(path)}`, Buffer.from(contents)]),
];
writeFileSync(
  output,
  `#include "node/site/site_files.h"
namespace crosscheck::node {
static constexpr SiteFile files[] = {
${files.map(tableRow).join("\n")}
};
std::span<const SiteFile> site_files() { return files; }
}
`,
);

const sources = ["src/index.html", ...Object.keys(metafile.inputs)]
  .filter((path) => !path.startsWith("node_modules/"))
  .map((path) => resolve(path.replace(/^generated\/(.*)_pb\.ts$/, "../proto/$1.proto")));
const escaped = (path: string) => path.replaceAll(" ", "\\ ");
writeFileSync(`${output}.d`, `${escaped(output)}: ${sources.map(escaped).join(" ")}\n`);

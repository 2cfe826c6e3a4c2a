// node bundle.mjs PAGE writes the page with its code, its style and the licences of what it embeds.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { buildSync } from "esbuild";

const read = (file) => readFileSync(file, "utf8");
const built = buildSync({
  entryPoints: ["src/main.ts"],
  bundle: true,
  minify: true,
  write: false,
  metafile: true,
  target: "es2022",
  legalComments: "none",
});

const inputs = Object.entries(Object.values(built.metafile.outputs)[0].inputs);
const packages = inputs
  .filter(([, used]) => used.bytesInOutput > 0)
  .flatMap(([file]) => file.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const licences = [...new Set(packages)].sort().map((directory) => {
  const { name, version } = JSON.parse(read(`${directory}/package.json`));
  const file = readdirSync(directory).find((each) => /^licen[cs]e/i.test(each));
  return `${name} ${version}\n\n${read(`${directory}/${file}`)}`;
});

const parts = {
  STYLE: read("src/style.css"),
  CODE: built.outputFiles[0].text,
  LICENCES: licences.join("\n\n").replaceAll("&", "&amp;").replaceAll("<", "&lt;"),
};
const page = read("src/page.html").replace(
  /\/\*\s*(STYLE|CODE|LICENCES)\s*\*\//g,
  (_, name) => parts[name],
);
mkdirSync(dirname(process.argv[2]), { recursive: true });
writeFileSync(process.argv[2], page);

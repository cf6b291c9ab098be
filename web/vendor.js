// Writes static/vendor from node_modules, so that neither the build nor a browser needs a registry.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

const icons = `arrow-down arrow-left arrow-up ban bold chart-line check chevron-left chevron-right circle-alert clock
  copy database download external-link eye file-text heading image inbox key-round link list log-out menu minus moon
  pin plus rotate-ccw scroll-text search sun table ticket trash trophy upload users x`.split(/\s+/);

const folder = 'static/vendor';
const read = (path) => readFileSync(`node_modules/${path}`, 'utf8');
const write = (name, text) => writeFileSync(`${folder}/${name}`, text);

// A browser finds a module by its address, and tsc finds its types in the file beside it.
function writeModule(name, source, types) {
  write(`${name}.js`, source.replace('from"preact"', 'from"./preact.js"').replace(/\/\/# sourceMappingURL.*\n?/, ''));
  write(`${name}.d.ts`, `export ${types};\n`);
}

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
writeModule('preact', read('preact/dist/preact.mjs'), "* from 'preact'");
writeModule('hooks', read('preact/hooks/dist/hooks.mjs'), "* from 'preact/hooks'");
writeModule('htm', read('htm/dist/htm.mjs'), "{ default } from 'htm'");
writeModule('uplot', `${read('uplot/dist/uPlot.iife.min.js')}export default uPlot;\n`, "{ default } from 'uplot'");
write('uplot.css', read('uplot/dist/uPlot.min.css'));

const shapesOf = (name) => read(`lucide-static/icons/${name}.svg`).match(/<[^<]+\/>/g).join('');
write('icons.js', `export default ${JSON.stringify(Object.fromEntries(icons.map((name) => [name, shapesOf(name)])))};\n`);
write('icons.d.ts', `declare const icons: Record<'${icons.join("' | '")}', string>;\nexport default icons;\n`);

let note = '# Libraries\n\n`npm run vendor` writes this folder.\n\n| Package | Version | Licence |\n| --- | --- | --- |\n';
for (const name of ['preact', 'htm', 'uplot', 'lucide-static']) {
  const { version, license } = JSON.parse(read(`${name}/package.json`));
  write(`${name}.LICENSE`, read(`${name}/LICENSE`));
  note += `| ${name} | ${version} | [${license}](${name}.LICENSE) |\n`;
}
write('README.md', note);

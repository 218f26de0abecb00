// Makes the files that electron-builder.yml expects in release/stage.
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { initWasm, Resvg } from '@resvg/resvg-wasm';
import { root } from '../scripts/project.js';

const STAGE = join(root, 'release', 'stage');
const ICON_SIZES = [16, 24, 32, 48, 64, 128, 256, 512];
/** Too large for a Linux icon theme, and so kept apart. */
const MAC_ICON_SIZE = 1024;

/** Links under /usr, which the .deb holds as files of its own. */
const APPLICATION = '/opt/beambench/resources/app.asar.unpacked';
const LINKS = {
  'bin/beambench': '../../opt/beambench/beambench',
  'share/doc/beambench/copyright': `${APPLICATION}/LICENSE`,
  'share/doc/beambench/manual': `${APPLICATION}/docs`,
  'share/doc/beambench/THIRD-PARTY-NOTICES.txt': '/opt/beambench/resources/THIRD-PARTY-NOTICES.txt',
};

await initWasm(
  readFileSync(createRequire(import.meta.url).resolve('@resvg/resvg-wasm/index_bg.wasm')),
);

function staged(path) {
  mkdirSync(dirname(join(STAGE, path)), { recursive: true });
  return join(STAGE, path);
}

function drawIcon(path, size) {
  const source = readFileSync(join(root, 'resources', 'icon.svg'), 'utf8');
  const picture = new Resvg(source, { fitTo: { mode: 'width', value: size } }).render();
  writeFileSync(staged(path), picture.asPng());
}

export default function beforePack({ electronPlatformName }) {
  rmSync(STAGE, { recursive: true, force: true });
  for (const size of ICON_SIZES) drawIcon(`icons/${size}x${size}.png`, size);
  drawIcon('mac-icon.png', MAC_ICON_SIZE);
  if (electronPlatformName !== 'linux') return;
  for (const [link, target] of Object.entries(LINKS)) symlinkSync(target, staged(`usr/${link}`));
}

// Completes the application's folder: Node, the command, Python's wheel and the third-party notices.
import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { Arch } from 'electron-builder';
import { notice, noticesOf, packagesOf } from '../scripts/notices.js';
import { root } from '../scripts/project.js';
import { checkLinkage } from './linkage.js';
import { writeWheel } from './python-wheel.js';
import { stockNode } from './stock-node.js';
import { addVisualCpp, VISUAL_CPP_NOTICE, visualCppFolder } from './visual-cpp.js';
import { checkImports } from './windows-imports.js';

/** Electron's software Vulkan driver and its loader. Dawn finds both beside Node. macOS has Metal. */
const SOFTWARE_DRIVER = {
  linux: ['libvulkan.so.1', 'libvk_swiftshader.so', 'vk_swiftshader_icd.json'],
  win32: ['vulkan-1.dll', 'vk_swiftshader.dll', 'vk_swiftshader_icd.json'],
  darwin: [],
};

const ELECTRON_NOTICE =
  'See LICENSE.electron.txt and LICENSES.chromium.html, which are installed with this file.\n' +
  'The second includes SwiftShader, the Vulkan loader, and the libraries within Dawn.';

function filesUnder(folder) {
  return readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
}

function copyProgram(from, to) {
  copyFileSync(from, to);
  chmodSync(to, 0o755);
}

function writeNotices(resources, node, platform) {
  const application = join(resources, 'app.asar.unpacked');
  const manifests = filesUnder(application).filter((file) => file.endsWith('package.json'));
  const notices = [
    'beambench comes with the following works of others.\n\n',
    notice('Electron and Chromium', ELECTRON_NOTICE),
    notice(`Node.js ${process.versions.node}`, node.licence),
    platform === 'win32' ? notice('Microsoft Visual C++ runtime', VISUAL_CPP_NOTICE) : '',
    readFileSync(join(application, 'dist', 'bundled-notices.txt'), 'utf8'),
    noticesOf(packagesOf(manifests).filter((folder) => folder.startsWith(application))),
  ];
  writeFileSync(join(resources, 'THIRD-PARTY-NOTICES.txt'), notices.join(''));
}

/** Desktop entries and AppImages start the program called beambench, so that is the command. */
function addLinuxCommand(programs) {
  renameSync(join(programs, 'beambench'), join(programs, 'beambench-window'));
  copyProgram(join(root, 'resources', 'linux', 'beambench'), join(programs, 'beambench'));
  const modules = filesUnder(programs).filter((file) => file.endsWith('.node'));
  checkLinkage([join(programs, 'node'), join(programs, 'beambench-window'), ...modules]);
}

export default function afterPack({ appOutDir, electronPlatformName: platform, arch, packager }) {
  const resources = packager.getResourcesDir(appOutDir);
  const programs = platform === 'darwin' ? join(resources, '..', 'MacOS') : appOutDir;

  const missing = SOFTWARE_DRIVER[platform].filter((name) => !existsSync(join(programs, name)));
  if (missing.length > 0)
    throw new Error(`This Electron lacks ${missing.join(', ')}, so beambench would need a GPU.`);

  const node = stockNode(platform, Arch[arch]);
  copyProgram(node.program, join(programs, platform === 'win32' ? 'node.exe' : 'node'));
  // A runtime from a folder still has Electron's own demonstration in it.
  rmSync(join(resources, 'default_app.asar'), { force: true });
  writeNotices(resources, node, platform);
  writeWheel(join(resources, 'python'));
  if (platform === 'win32') {
    addVisualCpp(programs, visualCppFolder());
    checkImports(programs);
  }
  if (platform === 'linux') addLinuxCommand(programs);
}

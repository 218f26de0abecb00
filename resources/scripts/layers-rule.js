// The lint rule that keeps imports pointing the way docs/architecture.md draws them.
import { dirname, relative, resolve } from 'node:path';
import { root } from './project.js';

const SCHEMAS = /^main\/jobs\/(.+\/)?(schema|fields|kind|kinds)\.[jt]s$/;
const GPU_BASICS = /^gpu\/core\/(errors|numbers)\.js$/;
/** Pure arithmetic, with which the chunk map is drawn. */
const SLIME_RULE = /^gpu\/slime\/(rule|ring)\.js$/;
/** Both sides write CSV cells, masks and file names, and these import nothing. */
const CODINGS = /^main\/(formats\/csv|bridge\/(mask-runs|file-names))\.js$/;
const DEVICE_PROCESS = /^main\/(engine\/(?!messages)|jobs\/(.+\/run|runners)\.)/;

const isPackage = (target) =>
  !/^(gpu|main|renderer|resources|shaders|test|dist|\.\.)\//.test(target);

/** The first layer that a file is in decides. Types from the project's own files count too. */
const LAYERS = [
  {
    files: /^gpu\//,
    allows: (target) =>
      /^(gpu|shaders)\/|^(webgpu|wgsl_reflect|node:worker_threads)(\/|$)/.test(target),
    rule: 'gpu/ takes arrays and gives arrays: it imports only itself, shaders/ and Dawn, and no files',
  },
  {
    files: SCHEMAS,
    allows: (target, isType) =>
      target === 'zod' ||
      SCHEMAS.test(target) ||
      GPU_BASICS.test(target) ||
      SLIME_RULE.test(target) ||
      (isType && /^gpu\//.test(target)),
    rule: 'a job schema also runs in the renderer: it imports only zod and other schemas',
  },
  {
    files: /^main\/(api|cli|queue|history|workbench|serve|desktop)[/.]/,
    allows: (target) =>
      isPackage(target) || (/^(gpu|main)\//.test(target) && !DEVICE_PROCESS.test(target)),
    rule: 'jobs run in the device process: reach them through the queue',
  },
  {
    files: /^main\//,
    allows: (target) => isPackage(target) || /^(gpu|main)\//.test(target),
    rule: 'main/ imports only itself and gpu/',
  },
  {
    files: /^renderer\//,
    allows: (target, isType) =>
      /^renderer\//.test(target) ||
      SCHEMAS.test(target) ||
      CODINGS.test(target) ||
      SLIME_RULE.test(target) ||
      (isType && /^main\/bridge/.test(target)) ||
      (isPackage(target) && !/^(node:|electron|sqlite3|webgpu|h5wasm)/.test(target)),
    rule: "renderer/ imports only the bridge's types, job schemas, shared codings and the slime rule",
  },
];

const fromRoot = (path) => relative(root, path).replaceAll('\\', '/');

export const layers = {
  meta: { type: 'problem', schema: [] },
  create(context) {
    const layer = LAYERS.find(({ files }) => files.test(fromRoot(context.filename)));
    const check = (node) => {
      const name = node.source?.value;
      if (!layer || typeof name !== 'string') return;
      const target = name.startsWith('.')
        ? fromRoot(resolve(dirname(context.filename), name))
        : name;
      const isType = node.importKind === 'type' || node.exportKind === 'type';
      if (!layer.allows(target, isType))
        context.report({ node, message: `${layer.rule}, not ${target}.` });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportAllDeclaration: check,
      ExportNamedDeclaration: check,
    };
  },
};

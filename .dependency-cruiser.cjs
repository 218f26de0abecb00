// Keeps imports pointing the way docs/architecture.md draws them. Imports of types count too.

/** The folders of main/, from the top. Each may import only those in the rows below its own. */
const LAYERS = [
  ['released'],
  ['cli', 'desktop', 'api'],
  ['serve'],
  ['workbench'],
  ['live', 'viewer'],
  ['queue'],
  ['runner'],
  ['jobs'],
  ['history', 'parts', 'device'],
  ['outputs'],
  ['formats'],
  ['io'],
  ['system'],
  ['bridge'],
  ['common'],
];

const inMain = (folders) => `^main/(${folders.join('|')})[/.]`;

const layerRules = LAYERS.flatMap((row, depth) =>
  row.map((folder) => ({
    name: `${folder}-imports-downwards`,
    comment: `main/${folder} may import only the folders below it.`,
    from: { path: inMain([folder]) },
    to: { path: '^main/', pathNot: inMain([folder, ...LAYERS.slice(depth + 1).flat()]) },
  })),
);

/** What describes a kind of job, as opposed to running it. */
const DESCRIPTIONS =
  '^main/jobs/.*\\b(index|schema|report|session-text|grid-text|grid/axes|roofline|fields|kind|kinds|definition|roles)\\.ts$';
/** Arithmetic without a device, which forms and views share with the kernels. */
const PURE_GPU =
  '^gpu/(slime/(rule|ring)|diffraction/(units|peak|calibrate/figures)|core/device-info)\\.ts$';
const TYPES = ['type-only', 'type-import'];

const rules = [
  { name: 'no-cycles', from: {}, to: { circular: true } },
  { name: 'no-unresolved', from: {}, to: { couldNotResolve: true, pathNot: '^@webgpu/types$' } },
  ...layerRules,
  {
    name: 'known-folders',
    comment: 'A new folder of main/ needs a place among the layers.',
    from: { path: '^main/', pathNot: inMain(LAYERS.flat()) },
    to: {},
  },
  {
    name: 'gpu-stands-alone',
    comment: 'gpu/ takes arrays and gives arrays. It reads no files.',
    from: { path: '^gpu/' },
    to: {
      pathNot:
        '^(gpu|shaders|main/common)/|^(worker_threads|timers/promises)$|node_modules/(webgpu|wgsl_reflect|ml-[a-z-]+)/',
    },
  },
  {
    name: 'common-is-pure',
    comment: 'main/common runs in the window too.',
    from: { path: '^main/common/' },
    to: { pathNot: '^main/common/' },
  },
  {
    name: 'main-without-renderer',
    from: { path: '^main/', pathNot: '^main/released/' },
    to: { path: '^renderer/' },
  },
  {
    name: 'jobs-run-in-the-device-process',
    comment: 'Reach a job through the queue.',
    from: {
      path: inMain(['cli', 'desktop', 'api', 'serve', 'workbench', 'live', 'viewer', 'queue']),
    },
    to: {
      path: '^main/(runner/(?!messages)|jobs/.+/run\\.ts$)',
      dependencyTypesNot: TYPES,
    },
  },
  {
    name: 'descriptions-run-in-the-window',
    comment: "A kind's schema and report need no Node, and its run.ts is loaded on demand.",
    from: { path: DESCRIPTIONS },
    to: {
      pathNot: [DESCRIPTIONS, PURE_GPU, '^main/common/', 'node_modules/zod/'],
      dependencyTypesNot: [...TYPES, 'dynamic-import'],
    },
  },
  {
    name: 'renderer-without-node',
    comment: 'The window reaches files and devices only through the bridge.',
    from: { path: '^renderer/' },
    to: {
      path: '^(main|gpu)/|^[a-z_/]+$|node_modules/(electron|sqlite3|webgpu|h5wasm)/',
      pathNot: [DESCRIPTIONS, PURE_GPU, '^main/common/', '^main/bridge/open-envelope'],
      dependencyTypesNot: TYPES,
    },
  },
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    doNotFollow: { path: 'node_modules' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default'],
    },
  },
};

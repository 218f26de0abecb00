// Loaded into every Node process through NODE_OPTIONS. In a device process the wall clock then
// moves only when a kernel is launched: by 1 ms, or by N if its source says `// takes N ms`. Constants
// whose JSON holds SCRIPTED_FASTER_WITH halve that.
const costs = new WeakMap();
let now = 0;
let launches = 0;

function wrap(prototype, name, around) {
  const real = prototype[name];
  Object.defineProperty(prototype, name, {
    value(...args) {
      return around(real.apply(this, args), ...args);
    },
  });
}

/** Dawn's classes become globals when it is loaded. */
function whenDefined(name, change) {
  Object.defineProperty(globalThis, name, {
    configurable: true,
    set(value) {
      Object.defineProperty(globalThis, name, { value, writable: true });
      change(value.prototype);
    },
  });
}

if (process.argv[1]?.endsWith('process.js') && require('node:worker_threads').isMainThread) {
  performance.now = () => now;
  whenDefined('GPUDevice', (prototype) => {
    wrap(prototype, 'createShaderModule', (module, { code }) => {
      costs.set(module, Number(/\/\/ takes (\d+) ms/.exec(code)?.[1] ?? 1));
      return module;
    });
    wrap(prototype, 'createComputePipelineAsync', async (creating, { compute }) => {
      const pipeline = await creating;
      const { SCRIPTED_FASTER_WITH: words } = process.env;
      const isFaster = words && JSON.stringify(compute.constants ?? {}).includes(words);
      costs.set(pipeline, costs.get(compute.module) / (isFaster ? 2 : 1));
      return pipeline;
    });
  });
  whenDefined('GPUComputePassEncoder', (prototype) =>
    wrap(prototype, 'setPipeline', (_, pipeline) => {
      // A little noise, so that the samples have a spread.
      now += costs.get(pipeline) * (1 + 0.01 * Math.sin(launches++));
    }),
  );
}

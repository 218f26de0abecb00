import { describe, expect, test } from 'vitest';
import { chooseVariant, withConstants } from '../../gpu/core/kernel.js';
import { shaderSource } from '../../gpu/core/shader-source.js';
import { KERNELS } from '../../gpu/kernels.js';
import { workedExamples } from '../../gpu/lab/examples.js';
import { sources } from '../../shaders/sources.js';
import { expectReference, gpu, withTrial } from '../support/gpu.js';

/** Odd, and no multiple of any tile. */
const SIZE = 53;

describe.each(KERNELS)('$name', (kernel) => {
  const example = kernel.example(SIZE);
  // Within WebGPU's default limits there must be one for jobs, and the others may be left out.
  const usable = kernel.variants.filter(
    (variant) => !process.env.BEAMBENCH_LIMITS || variant.supports(gpu.info, example.problem),
  );
  test('has a variant that a card would choose', () => {
    const card = { ...gpu.info, software: false };
    expect(usable).toContain(chooseVariant(kernel, card, example.problem));
  });

  test('has an example that a thread can hand to `bench`', () => {
    const copy = workedExamples([kernel.name], 16)[kernel.name].example;
    const planned = ({ problem, inputs }) => ({
      inputs,
      output: kernel.output(problem),
      work: kernel.work(problem),
      plans: kernel.variants.map((variant) => variant.plan(problem, gpu.info)),
    });
    expect(planned(copy)).toEqual(planned(kernel.example(16)));
  });

  test.each(usable)('$name equals the float64 reference', async (variant) => {
    expect(variant.supports(gpu.info, example.problem)).toBe(true);
    await expectReference(kernel, example, { variants: [variant], samples: 8192 });
  });

  const tuned = usable.flatMap((variant) =>
    Object.entries(variant.tunable?.(gpu.info) ?? {}).flatMap(([name, values]) =>
      values.map((value) => withConstants(variant, { [name]: value }, gpu.info)),
    ),
  );
  test.each(tuned)('$name, which a tuning may choose, equals it too', (variant) =>
    expectReference(kernel, kernel.example(10 * SIZE + 1), { variants: [variant], samples: 8192 }),
  );
});

test('every shader belongs to a listed kernel, or to the template for a new one', () => {
  const passes = KERNELS.flatMap((kernel) =>
    kernel.variants.flatMap((variant) => variant.plan(kernel.example(16).problem, gpu.info).passes),
  );
  const used = passes.map(({ shader }) => shaderSource(shader)).join('');
  const others = Object.keys(sources).filter((name) => !used.includes(sources[name]));
  expect(others).toEqual(['lab/template/plain.wgsl', 'lab/template/tiled.wgsl']);
});

test('a variant that leaves outputs unwritten does not pass', async () => {
  const kernel = KERNELS.find(({ name }) => name === 'filter');
  const [variant] = kernel.variants;
  const lazy = (problem, device) => {
    const plan = variant.plan(problem, device);
    return { ...plan, passes: [{ ...plan.passes[0], workgroups: plan.passes[0].workgroups - 1 }] };
  };
  await withTrial(kernel, kernel.example(16), async (trial) => {
    expect(await trial.error(variant)).toBeLessThan(1e-5);
    expect(await trial.error({ ...variant, plan: lazy })).toBeNaN();
  });
});

import type { Command } from 'commander';
import { InputError } from '../common/errors.js';
import { table } from '../common/text.js';
import { saveFile } from '../outputs/save.js';
import type { Shell } from './shell.js';

interface ExportOptions {
  readonly out: string;
  readonly shader?: string;
  readonly force?: boolean;
}

/** The kernels are loaded on demand, so that no other command pays for them. */
export function addKernelsCommand(program: Command, shell: Shell): void {
  const command = program
    .command('kernels')
    .description('list the kernels, or write one out to edit');

  command
    .command('list', { isDefault: true })
    .description('list every kernel and its variants')
    .action(async (_: unknown, list: Command) => {
      const { engineOf, KERNELS } = await import('../../gpu/kernels.js');
      const kernels = KERNELS.map((kernel) => ({
        name: kernel.name,
        engine: engineOf(kernel),
        unit: kernel.unit,
        variants: kernel.variants.map(({ name }) => name),
      }));
      const rows = kernels.map(({ name, engine, variants }) => [name, engine, variants.join(', ')]);
      shell.print(list, { kernels }, table([['kernel', 'engine', 'variants'], ...rows]));
    });

  command
    .command('new')
    .description('write a manifest and two shaders, as the start of a kernel that beambench lacks')
    .argument('<NAME>', 'for NAME.json, NAME-a.wgsl and NAME-b.wgsl')
    .action(async (name: string, _: unknown, creating: Command) => {
      const { writeTemplate } = await import('../jobs/lab/template.js');
      const outputs = await writeTemplate(name);
      shell.print(creating, { outputs }, outputs.map((path) => `Wrote ${path}`).join('\n'));
    });

  command
    .command('export')
    .description("write a variant's shader to a file, as the start of your own")
    .argument('<KERNEL>', 'its name')
    .argument('<VARIANT>', 'its name')
    .requiredOption('--out <FILE>', 'ending in .wgsl')
    .option('--shader <NAME>', "a part of the shader's name, if the variant has several")
    .option('--force', 'replace the file if it exists')
    .action(async (kernel: string, variant: string, options: ExportOptions, exporting: Command) => {
      if (!/\.wgsl$/i.test(options.out))
        throw new InputError(`Cannot write ${options.out}: end the name in .wgsl.`);
      const { kernelNamed } = await import('../../gpu/kernels.js');
      const { startingPoint } = await import('../../gpu/lab/starting-point.js');
      const outputs = await saveFile(
        options.out,
        startingPoint(kernelNamed(kernel), variant, options.shader),
        options.force,
      );
      shell.print(exporting, { outputs }, `Wrote ${outputs[0]}`);
    });
}

// Compiles the pass that its standard input describes, for Dawn to print what it makes of it.
import { json } from 'node:stream/consumers';
import { messageOf } from '../../../common/errors.js';
import { openDevice } from '../../../device/devices.js';

export interface DumpOrder {
  readonly device?: string;
  readonly code: string;
  readonly entry: string;
  readonly constants: Readonly<Record<string, number>>;
}

try {
  const { device: wanted, code, entry, constants } = (await json(process.stdin)) as DumpOrder;
  const { device } = await openDevice(wanted);
  const compute = { module: device.createShaderModule({ code }), entryPoint: entry, constants };
  await device.createComputePipelineAsync({ layout: 'auto', compute });
  process.exit(0);
} catch (error) {
  console.error(messageOf(error).split('\n')[0]);
  process.exit(1);
}

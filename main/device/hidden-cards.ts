// Reaches a card whose name is part of an earlier card's, by having Vulkan list it first.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Adapter } from '../../gpu/core/adapters.js';
import { withVariables } from '../system/environment.js';
import { areSameModel } from './same-model.js';

const PCI_FOLDER = '/sys/bus/pci/devices';
const DISPLAY_CLASS = '0x03';

/** Linux's graphics cards as `vendor:device`. None on other systems. */
function cardModels(): string[] {
  const read = (address: string, name: string): string =>
    readFileSync(join(PCI_FOLDER, address, name), 'utf8').trim();
  try {
    const models = readdirSync(PCI_FOLDER)
      .filter((address) => read(address, 'class').startsWith(DISPLAY_CLASS))
      .map((address) => `${read(address, 'vendor')}:${read(address, 'device')}`);
    return [...new Set(models)];
  } catch {
    return [];
  }
}

/** The same card with a handle of its own, or else as it was. Dawn does not tell its model. */
export async function uncover(
  hidden: Adapter,
  listAdapters: () => Promise<Adapter[]>,
): Promise<Adapter> {
  for (const model of cardModels()) {
    // Mesa's layer, if it is there, sorts the cards again after the loader.
    const variables = { VK_LOADER_DEVICE_SELECT: model, MESA_VK_DEVICE_SELECT: model };
    const adapters = await withVariables(variables, listAdapters);
    const found = adapters.find((adapter) => areSameModel(adapter, hidden) && !adapter.hiddenBy);
    if (found) return found;
  }
  return hidden;
}

// Tells identical cards apart. Dawn chooses an adapter by its name, and the Vulkan loader by its
// model, so neither can. Mesa's device-select layer can, for any maker's driver: it lists the cards
// with their PCI addresses, and hides all but the one that DRI_PRIME names.
import { execFile } from 'node:child_process';
import type { Adapter } from '../../gpu/core/adapters.js';
import { withVariables } from '../system/environment.js';
import { builtScript } from '../system/installation.js';
import { areSameModel } from './same-model.js';

const LISTED_CARD = /^\s*GPU \d+: \S+ "(.*)" .* ([0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.\d)$/gm;
const LISTING_LIMIT_MS = 60_000;

/** The layer exits the process after it has printed its list, so a child process asks for it. */
function addressesOf(name: string): Promise<string[]> {
  const env = { ...process.env, MESA_VK_DEVICE_SELECT: 'list' };
  const options = { env, timeout: LISTING_LIMIT_MS };
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [builtScript('lib/main/device/ask-layer.js')],
      options,
      (_, __, said) => {
        const cards = [...said.matchAll(LISTED_CARD)].filter((card) => card[1] === name);
        resolve([...new Set(cards.map((card) => card[2]))].sort());
      },
    );
  });
}

/** The card at a place among identical ones, in the order of their addresses; undefined if out of reach. */
export async function singleOut(
  model: Adapter,
  place: number,
  listAdapters: () => Promise<Adapter[]>,
): Promise<Adapter | undefined> {
  const address = (await addressesOf(model.name)).at(place);
  if (address === undefined) return undefined;
  // Mesa 22 takes an address for that of a card to avoid. It knows no `!`, and so shows them all.
  const DRI_PRIME = `pci-${address.replace(/[:.]/g, '_')}!`;
  const adapters = await withVariables({ DRI_PRIME }, listAdapters);
  const shown = adapters.filter((adapter) => areSameModel(adapter, model));
  return shown.length === 1 && !shown[0].hiddenBy ? { ...shown[0], address } : undefined;
}

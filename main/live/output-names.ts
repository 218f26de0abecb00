// Refuses, before any input has come, the names of outputs that a watch's job could never write.
// The jobs' own code decides, so the rules and the messages are theirs.
import { maskEncoder } from '../formats/masks/mask.js';
import type { PartKeeper } from '../outputs/part-keeper.js';
import { claimProfiles, type ProfileChoices } from '../outputs/profiles/claim.js';
import { volumeFormat } from '../outputs/volume/files.js';
import type { WatchRequest } from './options.js';

/** Profiles are checked as they are claimed. This keeper grants any claim, and touches no file. */
const NO_FILES = {
  claimFile: () => Promise.resolve({}),
  claimFolder: () => Promise.resolve({}),
} as unknown as PartKeeper;

export async function checkOutputNames({ job, params }: WatchRequest): Promise<void> {
  const { out, saveMask, profiles, azimuthBins } = params;
  if (job === 'reconstruct') volumeFormat(String(out));
  if (job === 'integrate') {
    const choices: ProfileChoices = { ...params, isCake: Number(azimuthBins) > 1 };
    await claimProfiles(NO_FILES, String(out), choices);
  }
  if (typeof profiles === 'string') await claimProfiles(NO_FILES, profiles, {});
  if (typeof saveMask === 'string') maskEncoder(saveMask);
}

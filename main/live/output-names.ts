// Refuses, before any input has come, the names of outputs that a watch's job could never write.
// The jobs' own code decides, so the rules and the messages are theirs.
import { maskEncoder } from '../formats/masks/mask.js';
import { profileFormat, type ProfileChoices } from '../outputs/profiles/claim.js';
import { volumeFormat } from '../outputs/volume/files.js';
import type { WatchRequest } from './options.js';

export function checkOutputNames({ job, params }: WatchRequest): void {
  const { out, saveMask, profiles, azimuthBins } = params;
  if (job === 'reconstruct') volumeFormat(String(out));
  if (job === 'integrate') {
    const choices: ProfileChoices = { ...params, isCake: Number(azimuthBins) > 1 };
    profileFormat(String(out), choices);
  }
  if (typeof profiles === 'string') profileFormat(profiles, {});
  if (typeof saveMask === 'string') maskEncoder(saveMask);
}

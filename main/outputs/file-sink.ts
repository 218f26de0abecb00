import type { Files } from '../formats/files.js';
import type { Claimer } from './outputs.js';
import type { PartKeeper } from './part-keeper.js';
import { claimProfiles, type ProfileChoices, type ProfileOutput } from './profiles/claim.js';
import type { Sink, VolumeTarget } from './sink.js';
import { tableHeader, tableLines, type Column, type TableWriter } from './table.js';
import { TextOutput } from './text-output.js';
import { claimVolume, writeVolume, type VolumeOutput } from './volume/files.js';
import type { VolumeDevice } from './volume/info.js';

/** For a volume whose file has been claimed. */
export function volumeTarget(
  files: Files,
  output: VolumeOutput,
  parts?: PartKeeper,
  device?: VolumeDevice,
): VolumeTarget {
  return { fill: (info, work) => writeVolume(files, output, info, work, parts, device) };
}

/** Writes a result in the format that its name ends in. */
export class FileSink implements Sink {
  constructor(
    private readonly files: Files,
    private readonly outputs: Claimer,
    private readonly path: string,
    private readonly device?: VolumeDevice,
  ) {}

  async volume(parts?: PartKeeper): Promise<VolumeTarget> {
    const output = await claimVolume(parts ?? this.outputs, this.path);
    return volumeTarget(this.files, output, parts, this.device);
  }

  profiles(choices: ProfileChoices, parts: PartKeeper): Promise<ProfileOutput> {
    return claimProfiles(parts, this.path, choices);
  }

  async table<Row>(columns: readonly Column<Row>[], parts?: PartKeeper): Promise<TableWriter<Row>> {
    const output = await (parts ?? this.outputs).claimFile(this.path);
    if (parts) {
      const text = parts.text(output, tableHeader(columns));
      return {
        write: (rows) => text.write(tableLines(columns, rows)),
        finish: () => Promise.resolve(),
      };
    }
    const file = new TextOutput(output);
    await file.write(tableHeader(columns));
    return { write: (rows) => file.write(tableLines(columns, rows)), finish: () => file.flush() };
  }
}

// Microsoft's Visual C++ runtime, which Dawn needs. Its licence lets these files go beside a program.
import { copyFileSync, existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { binariesUnder, missingImports } from './windows-imports.js';

export const VISUAL_CPP_NOTICE =
  'The msvcp140 and vcruntime140 libraries are Copyright (c) Microsoft Corporation. They are distributable code\n' +
  'of Visual Studio, unchanged, under its licence terms: https://aka.ms/vs/17/redist.txt';

/** The folder that BEAMBENCH_VC_RUNTIME names, or else that of Visual Studio's developer prompt. */
export function visualCppFolder() {
  const { BEAMBENCH_VC_RUNTIME, VCToolsRedistDir } = process.env;
  if (BEAMBENCH_VC_RUNTIME) return BEAMBENCH_VC_RUNTIME;
  const all = VCToolsRedistDir && join(VCToolsRedistDir, process.arch);
  const name = all && readdirSync(all).find((own) => own.endsWith('.CRT'));
  if (name) return join(all, name);
  throw new Error(
    "The Visual C++ runtime is needed. Build in Visual Studio's developer prompt, or name its folder in BEAMBENCH_VC_RUNTIME.",
  );
}

/** Gives every binary under a folder those of the runtime's libraries that it imports. */
export function addVisualCpp(folder, runtime) {
  const waiting = binariesUnder(folder);
  for (const path of waiting) {
    for (const name of missingImports(path).filter((own) => existsSync(join(runtime, own)))) {
      copyFileSync(join(runtime, name), join(dirname(path), name));
      waiting.push(join(dirname(path), name));
    }
  }
}

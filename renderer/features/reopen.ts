import type { Run } from '../../main/bridge/replies.js';
import { typedParams } from '../widgets/job-form.js';
import { openPair, openStack, pairParams, showAligned, stackParams, stackPaths } from './state.js';

export const FEATURE_REOPENERS: Readonly<Record<string, (run: Run) => void>> = {
  align({ id, parameters, result }): void {
    openStack(stackPaths(parameters));
    stackParams.value = typedParams('align', parameters);
    if (result) showAligned(parameters, result, id);
  },

  match({ parameters }): void {
    openPair(String(parameters.a), String(parameters.b));
    pairParams.value = typedParams('match', parameters);
  },

  features({ parameters: { input, out, frame, ...others } }): void {
    openPair(String(input), undefined);
    pairParams.value = {
      ...pairParams.value,
      ...typedParams('match', { ...others, frameA: frame }),
    };
  },
};

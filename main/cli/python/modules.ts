// Writes the modules of the Python package that follow from the job schemas.
import type { JobKind } from '../../jobs/kind.js';
import { JOB_KINDS } from '../../jobs/kinds.js';
import { VERSION } from '../../system/installation.js';
import { PROTOCOL } from '../pipe/protocol.js';
import { FORMS, pythonOptions, snakeCase, type PythonOption } from './options.js';

const HEADING = '# `npm run docs` writes this file from the job schemas. Do not edit it.';
const COLUMNS = 100;
const INDENT = '    ';

interface PythonJob {
  /** The command's name for it. */
  readonly job: string;
  readonly name: string;
  readonly summary: string;
  readonly options: readonly PythonOption[];
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => line && INDENT + line);
}

/** Lines of a docstring, which will be indented `depth` times. */
function sentenceLines(text: string, depth: number): string[] {
  const sentence = `${text.replace(/^[a-z](?![a-z]*[A-Z_])/, (first) => first.toUpperCase())}.`;
  const lines: string[] = [];
  for (const word of sentence.replace(/["\\]/g, '\\$&').split(' ')) {
    const longer = `${lines.at(-1)} ${word}`;
    const fits = lines.length > 0 && depth * INDENT.length + longer.length <= COLUMNS;
    if (fits) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

function parameterOf({ name, annotation, initial }: PythonOption): string {
  return `${name}: ${annotation}${initial === undefined ? '' : ` = ${initial}`},`;
}

function docstringOf({ summary, options }: PythonJob): string[] {
  const [first, ...rest] = sentenceLines(summary, 3);
  const described = options.flatMap(({ name, help }) => [
    name,
    ...indented(sentenceLines(help, 3)),
  ]);
  const section = options.length > 0 ? ['', 'Parameters', '----------', ...described] : [];
  return [`"""${first}`, ...rest, ...section, '"""'];
}

function methodOf(own: PythonJob): string[] {
  const positional = own.options.filter(({ isPositional }) => isPositional).map(parameterOf);
  const named = own.options.filter(({ isPositional }) => !isPositional).map(parameterOf);
  return [
    '',
    `def ${own.name}(`,
    ...indented(['self,', ...positional, ...(named.length > 0 ? ['*,', ...named] : [])]),
    ') -> Result:',
    ...indented([...docstringOf(own), `return self._run("${own.job}", locals())`]),
  ];
}

function jobsModule(jobs: readonly PythonJob[]): string[] {
  return [
    'from __future__ import annotations',
    '',
    'from abc import ABC, abstractmethod',
    'from typing import Any, Literal',
    '',
    'from .._result import Result',
    'from .._types import (',
    ...indented(FORMS.map((form) => `${form},`)),
    ')',
    '',
    '',
    'class Jobs(ABC):',
    ...indented([
      '"""A method for each job of the command."""',
      '',
      '@abstractmethod',
      'def _run(self, job: str, given: dict[str, Any]) -> Result: ...',
      ...jobs.flatMap(methodOf),
    ]),
  ];
}

function tablesModule(jobs: readonly PythonJob[]): string[] {
  const rowsOf = ({ job, options }: PythonJob): string[] => {
    const formed = options.filter(({ form }) => form !== undefined);
    return [
      `"${job}": {`,
      ...indented(formed.map(({ name, form }) => `"${name}": "${form}",`)),
      '},',
    ];
  };
  return [
    `VERSION = "${VERSION}"`,
    `PROTOCOL = ${PROTOCOL}`,
    '',
    '# By job, the options that are no plain number, switch or choice, with their types in _types.py.',
    'FORMS: dict[str, dict[str, str]] = {',
    ...indented(jobs.flatMap(rowsOf)),
    '}',
  ];
}

function functionsModule(jobs: readonly PythonJob[]): string[] {
  return [
    'from .._session import SHARED',
    '',
    ...jobs.map(({ name }) => `${name} = SHARED.${name}`),
    '',
    '__all__ = [',
    ...indented(jobs.map(({ name }) => `"${name}",`)),
    ']',
  ];
}

/** The text of each file in resources/python/beambench/_generated, by its name. */
export function pythonModules(): Record<string, string> {
  const jobs = Object.entries<JobKind>(JOB_KINDS).map(([job, kind]) => ({
    job,
    name: snakeCase(job),
    summary: kind.summary,
    options: pythonOptions(kind),
  }));
  const textOf = (lines: readonly string[]): string => `${[HEADING, ...lines].join('\n')}\n`;
  return {
    '__init__.py': textOf([]),
    'jobs.py': textOf(jobsModule(jobs)),
    'tables.py': textOf(tablesModule(jobs)),
    'functions.py': textOf(functionsModule(jobs)),
  };
}

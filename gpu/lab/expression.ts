import { InputError } from '../../main/common/errors.js';

const TOKEN = /\d+\.?\d*(?:e[+-]?\d+)?|[a-z_]\w*|\S/gi;

export function namesIn(expression: string | number): string[] {
  const tokens: string[] = String(expression).match(TOKEN) ?? [];
  return tokens.filter((token) => /^[a-z_]/i.test(token));
}

/** The value of arithmetic with + - * /, brackets, numbers and the names in `values`. */
export function evaluate(
  expression: string | number,
  values: Readonly<Record<string, number>>,
): number {
  if (typeof expression === 'number') return expression;
  const tokens: string[] = expression.match(TOKEN) ?? [];
  const fail = (cause: string): never => {
    throw new InputError(`Cannot work out "${expression}": ${cause}.`);
  };
  const operand = (): number => {
    const token = tokens.shift() ?? fail('it ends too soon');
    if (token === '-') return -operand();
    if (/^\d/.test(token)) return Number(token);
    if (Object.hasOwn(values, token)) return values[token];
    if (token !== '(') fail(`"${token}" is none of ${Object.keys(values).join(', ')}`);
    const inner = sum();
    return tokens.shift() === ')' ? inner : fail('a bracket is not closed');
  };
  const product = (): number => {
    let value = operand();
    while (tokens[0] === '*' || tokens[0] === '/')
      value = tokens.shift() === '*' ? value * operand() : value / operand();
    return value;
  };
  const sum = (): number => {
    let value = product();
    while (tokens[0] === '+' || tokens[0] === '-')
      value = tokens.shift() === '+' ? value + product() : value - product();
    return value;
  };
  const value = sum();
  if (tokens.length > 0) fail(`"${tokens[0]}" is out of place`);
  return Number.isFinite(value) ? value : fail('it is not a finite number');
}

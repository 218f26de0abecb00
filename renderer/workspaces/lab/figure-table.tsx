import type { JSX } from 'preact';

/** The first row is the heading, and the first column names the rows. */
export function FigureTable({
  rows: [heading, ...body],
}: {
  rows: readonly (readonly string[])[];
}): JSX.Element {
  return (
    <table class="figures">
      <thead>
        <tr>
          {heading.map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {body.map(([name, ...cells], row) => (
          <tr key={row}>
            <th>{name}</th>
            {cells.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

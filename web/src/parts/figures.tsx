import type { ComponentChildren } from "preact";
import { amount } from "../words";

export function Amount({ units }: { units: bigint }) {
  const [whole, fraction] = amount(units).split(".");
  return (
    <>
      {whole}
      {fraction && <span class="fraction">.{fraction}</span>}
    </>
  );
}

export function Figure({ name, note, children }: { name: string; note?: string; children: ComponentChildren }) {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        {children}
        {note && <small>{note}</small>}
      </dd>
    </div>
  );
}

interface TableProps {
  name: string;
  columns: string[];
  rows: ComponentChildren[][];
  /** What to say when there are no rows. */
  none: string;
}

/** It scrolls sideways where it does not fit, and so must take the keyboard's focus. */
export function Table({ name, columns, rows, none }: TableProps) {
  if (rows.length === 0) return <p class="note">{none}</p>;
  return (
    <div class="table" role="group" aria-label={name} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="section">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

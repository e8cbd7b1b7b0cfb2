// SQL text with its values kept apart, and what the shared store needs of a database.

export type SqlValue = string | number | Uint8Array
export type Row = Record<string, unknown>

/** Text comes only from the literal parts of a template, so a value can only ever be a bound parameter. */
export class Sql {
  constructor(
    private readonly parts: readonly string[],
    private readonly holes: readonly (Sql | SqlValue)[],
  ) {}

  /** `placeholder` gets each value, and its position from 1. */
  render(placeholder: (value: SqlValue, position: number) => string, values: SqlValue[] = []) {
    let text = this.parts[0] ?? ''
    for (const [index, hole] of this.holes.entries()) {
      text +=
        hole instanceof Sql ? hole.render(placeholder, values).text : placeholder(hole, values.push(hole))
      text += this.parts[index + 1] ?? ''
    }
    return { text, values }
  }
}

export const sql = (parts: readonly string[], ...holes: (Sql | SqlValue)[]): Sql => new Sql(parts, holes)

export const joined = (separator: ', ' | ' AND ', items: (Sql | SqlValue)[]): Sql =>
  new Sql(
    items.map((_, index) => (index === 0 ? '' : separator)),
    items,
  )

export const commaList = (items: (Sql | SqlValue)[]): Sql => joined(', ', items)

/** JSON in ASCII, so that any text fits a database of any encoding. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\x7f-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )

export const fromJson = <T>(column: unknown): T => JSON.parse(column as string) as T

/** All that differs between the SQL of SQLite and of PostgreSQL. */
export interface Dialect {
  /** Milliseconds since the epoch, by the database's clock. */
  now: Sql
  bytesType: Sql
  /** A primary key that counts up. */
  serialKey: Sql
  /** Gives a row if the table `codemode_schema` exists. */
  findSchemaTable: Sql
  /** Gives those who may use the tables of schema 1 the same rights on the later ones. */
  extendGrants: Sql[]
  /** Ends a SELECT, so that it passes over rows that another connection is changing. */
  skipLocked: Sql
}

/** Each change is atomic and durable. */
export interface SqlDatabase {
  readonly dialect: Dialect
  read(query: Sql): Promise<Row[]>
  /**
   * Whether `head`, which ends in RETURNING, changed a row. `followers` see that row as the table `head`, and
   * may or may not see what else has changed.
   */
  write(head: Sql, followers?: Sql[]): Promise<boolean>
  /** Runs the statements in turn while nobody else does so with this `lock`, and gives the last one's rows. */
  writeAlone(lock: Uint8Array, statements: Sql[], timeoutMs?: number): Promise<Row[]>
  /** Whether a change was refused by a unique index. */
  isDuplicate(error: unknown): boolean
  /** The cause of an error, for a person. */
  explain(error: Error): string
  close(): Promise<void>
}

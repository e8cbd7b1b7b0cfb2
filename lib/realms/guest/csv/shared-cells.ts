// Equal cells of a column share one string, which saves a large file much of its memory.

const MAX_SHARED_CELLS = 4096

export function createCellSharer(): (cell: string, column: number) => string {
  const columns: Map<string, string>[] = []
  return (cell, column) => {
    const known = (columns[column] ??= new Map())
    return known.get(cell) ?? (known.size < MAX_SHARED_CELLS && known.set(cell, cell), cell)
  }
}

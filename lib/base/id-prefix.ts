/** `<prefix>_<id>`. An empty prefix, or one that ends in a separator, gets no `_`. */
export function prefixedId(prefix: string, id: string): string {
  return /(^|[_.:/-])$/.test(prefix) ? prefix + id : `${prefix}_${id}`
}

/** For a whole name, where `*` stands for any text. */
export function wildcardPattern(pattern: string): RegExp {
  const parts = pattern.split('*').map((part) => part.replace(/\W/g, '\\$&'))
  return new RegExp(`^${parts.join('.*')}$`, 's')
}

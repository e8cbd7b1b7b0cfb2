import { readFileSync } from 'node:fs'

const SAMPLE = /^## (.+)\n\n```ts\n([^]*?)^```\n(?:\n```regex\n(.+)\n```)?/gm
const text = readFileSync(new URL('samples.md', import.meta.url), 'utf8')

/** The code expects to lie in the repository's root. One without `prints` needs an account, and is only compiled. */
export const samples = Array.from(text.matchAll(SAMPLE), ([, name, code, pattern]) => ({
  name,
  code,
  prints: pattern && new RegExp(pattern),
}))

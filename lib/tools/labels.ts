// A tool's labels, and the text in which the core keeps a list of them.
import type { Fields } from '../base/objects.js'
import { wrongOption } from '../base/options.js'

const MAX_LABEL_LENGTH = 100
/** The built-in rule acts on these two, so a slip in one would switch it off in silence. */
export const BUILT_IN_LABELS = ['untrusted', 'outbound']

/** Undefined for a label that will do. */
export function labelProblem(label: unknown): string | undefined {
  if (typeof label !== 'string' || !/^[^\p{C}]+$/u.test(label) || label.length > MAX_LABEL_LENGTH)
    return `text on one line, of at most ${MAX_LABEL_LENGTH} characters`
  const meant = BUILT_IN_LABELS.find((known) => known === label.toLowerCase().replace(/[\s_-]/g, ''))
  return meant === undefined || meant === label ? undefined : `spelt "${meant}"`
}

/** Undefined for a tool that has none. */
export function labelsOf(owner: string, { labels }: Fields): readonly string[] | undefined {
  if (labels === undefined || labels === null) return undefined
  if (!Array.isArray(labels)) throw wrongOption(owner, 'labels', 'an array of strings', labels)
  for (const label of labels as unknown[]) {
    const problem = labelProblem(label)
    if (problem !== undefined) throw wrongOption(owner, 'a label', problem, label)
  }
  return labels.length > 0 ? [...new Set(labels as string[])] : undefined
}

export const labelText = (labels: readonly string[]): string => labels.map((label) => `${label}\n`).join('')
export const labelsIn = (text: string): string[] => text.split('\n').slice(0, -1)

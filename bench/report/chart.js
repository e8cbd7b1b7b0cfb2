// The six workloads as an SVG: a panel each, with a bar for each contender.
import { CONTENDERS } from '../contenders/index.js'
import { WORK } from '../sections/work.js'
import { count, ms } from './format.js'

const PANEL_WIDTH = 420
const LABEL_WIDTH = 132
const BAR_WIDTH = 200
const ROW_HEIGHT = 20
const TITLE_HEIGHT = 44
const MARGIN = 20
/** A panel's scale ends at this many times isolated-vm's time, so that a slow contender does not flatten the rest. */
const MAX_SCALE = 3

// It has its own background, so it stays readable where the page's theme is not the system's.
const STYLE = `
  svg { --paper: #ffffff; --ink: #1f2328; --faint: #59636e; --ours: #0969da; --others: #afb8c1 }
  @media (prefers-color-scheme: dark) {
    svg { --paper: #0d1117; --ink: #f0f6fc; --faint: #9198a1; --ours: #4493f8; --others: #59636e }
  }
  text { font: 12px system-ui, -apple-system, 'Segoe UI', Helvetica, Arial, sans-serif; fill: var(--ink, #1f2328) }
  .title { font-size: 14px; font-weight: 600 }
  .faint { fill: var(--faint, #59636e) }
  .paper { fill: var(--paper, #ffffff) }
  .ours { fill: var(--ours, #0969da) }
  .others { fill: var(--others, #afb8c1) }`

/** @param {string} text */
const escape = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`)

/** @type {(x: number, y: number, content: string, attributes?: string) => string} */
const text = (x, y, content, attributes = '') =>
  `<text x="${x}" y="${y}"${attributes && ` ${attributes}`}>${escape(content)}</text>`

/**
 * @param {string} id
 * @param {Record<string, import('../lib/turns.js').Timing>} timings
 */
function panel(id, timings) {
  const { title, atOnce } = WORK[id]
  const bars = Object.entries(timings)
    .map(([name, timing]) => ({ name, value: atOnce ? timing.perSecond : timing.medianMs }))
    .sort((a, b) => (atOnce ? b.value - a.value : a.value - b.value))
  const longest = atOnce ? Infinity : MAX_SCALE * (timings['isolated-vm']?.medianMs ?? Infinity)
  const scale = Math.min(longest, Math.max(...bars.map(({ value }) => value)))

  const rows = bars.flatMap(({ name, value }, index) => {
    const y = TITLE_HEIGHT + index * ROW_HEIGHT
    const width = Math.max(1, Math.round(BAR_WIDTH * Math.min(1, value / scale)))
    const { label, ours } = CONTENDERS[name]
    return [
      text(LABEL_WIDTH - 8, y + 11, label, `text-anchor="end"${ours ? '' : ' class="faint"'}`),
      `<rect x="${LABEL_WIDTH}" y="${y}" width="${width}" height="14" rx="2" class="${ours ? 'ours' : 'others'}"/>`,
      value > scale ? `<path d="M${LABEL_WIDTH + width - 14} ${y - 1}h4l-5 16h-4z" class="paper"/>` : '',
      text(LABEL_WIDTH + width + 6, y + 11, atOnce ? count(value) : ms(value)),
    ]
  })
  const unit = atOnce ? 'runs a second, longer is better' : 'median time, shorter is better'
  return [text(0, 14, title, 'class="title"'), text(0, 31, unit, 'class="faint"'), ...rows].filter(Boolean)
}

/**
 * @param {Record<string, any>} sections
 * @param {string} caption
 */
export function chart(sections, caption) {
  const ids = Object.keys(WORK).filter((id) => id in sections)
  const mostBars = Math.max(0, ...ids.map((id) => Object.keys(sections[id]).length))
  const panelHeight = TITLE_HEIGHT + mostBars * ROW_HEIGHT + MARGIN
  const width = 2 * (MARGIN + PANEL_WIDTH)
  const height = 2 * MARGIN + Math.ceil(ids.length / 2) * panelHeight + 10
  const panels = ids.flatMap((id, index) => [
    `<g transform="translate(${MARGIN + (index % 2) * PANEL_WIDTH} ${MARGIN + (index >> 1) * panelHeight})">`,
    ...panel(id, sections[id]),
    '</g>',
  ])
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    '<title>The transports of codemode-isolate beside other ways to run a program</title>',
    `<style>${STYLE}\n</style>`,
    `<rect width="${width}" height="${height}" rx="8" class="paper"/>`,
    ...panels,
    text(
      MARGIN,
      height - MARGIN,
      `Blue is codemode-isolate. A broken bar is off the scale. ${caption}`,
      'class="faint"',
    ),
    '</svg>\n',
  ].join('\n')
}

// `node test/checks/figures.js` prints how well the checks work, what each catches alone, and what pooled shapes show.
import { createCodeMode } from 'codemode-isolate'
import { CORPORA, outcomesOf } from './corpora.js'

const count = (outcomes, picks) => outcomes.filter(picks).length
const caught = async (programs, config) =>
  (await outcomesOf(programs, config)).map(({ isCaught }) => isCaught)

/** A JSON Schema that all the values fit. */
function schemaOf(values) {
  const objects = values.filter((value) => value?.constructor === Object)
  const lists = values.filter(Array.isArray)
  const types = new Set(values.map((value) => (value === null ? 'null' : typeof value)))
  types.delete('object')
  types.delete('undefined')
  const keys = [...new Set(objects.flatMap(Object.keys))]
  const properties = Object.fromEntries(keys.map((key) => [key, schemaOf(objects.map((each) => each[key]))]))
  const anyOf = [...types].map((type) => ({ type }))
  if (objects.length > 0) anyOf.push({ type: 'object', properties })
  if (lists.length > 0) anyOf.push({ type: 'array', items: schemaOf(lists.flat()) })
  return anyOf.length > 1 ? { anyOf } : (anyOf[0] ?? {})
}

/** The tools as a careful author would declare them: each with a schema of all that the programs got from it. */
async function withOutputSchemas({ tools, wrong, sound }) {
  const replies = new Map(Object.keys(tools).map((id) => [id, []]))
  const mapTools = (change) =>
    Object.fromEntries(
      Object.entries(tools).map(([id, tool]) => [id, { ...tool, ...change(tool, replies.get(id)) }]),
    )
  const recording = mapTools((tool, seen) => ({
    execute: async (input) => (seen.push(await tool.execute(input)), seen.at(-1)),
  }))
  await outcomesOf([...wrong, ...sound], { tools: recording })
  return mapTools((tool, seen) =>
    tool.outputSchema || !seen.some((reply) => typeof reply === 'object')
      ? {}
      : { outputSchema: schemaOf(seen) },
  )
}

async function compareChecks(label, { wrong, sound }, tools) {
  const neither = await caught(wrong, { tools, checks: { fields: false } })
  const fields = await caught(wrong, { tools })
  const typed = await outcomesOf(wrong, { tools, checks: { fields: false, types: true } })
  const soundTyped = await outcomesOf(sound, { tools, checks: { types: true } })
  const isRefused = ({ error }) => error?.name === 'TypeCheckError'
  console.log(
    `${label}: of ${wrong.length} wrong, ${count(neither, Boolean)} are caught without either check,`,
    `${count(fields, Boolean)} with fields and ${count(typed, ({ isCaught }) => isCaught)} with types.`,
    `Only fields: ${count(fields, (is, at) => is && !typed[at].isCaught)}.`,
    `Only types: ${count(typed, ({ isCaught }, at) => isCaught && !fields[at])}.`,
    `Types stop ${count(typed, isRefused)} before any call, and ${count(soundTyped, isRefused)} sound ones.`,
  )
}

/** Of the wrong programs whose remedy is a field that a conversation's own shapes show, how many the pool shows too. */
async function comparePooling({ name, tools, wrong, sound }) {
  const { tool } = createCodeMode({
    tools,
    discovery: 'search',
    learnShapes: 'shared',
    conversation: ({ id }) => id,
  })
  const shapesFor = async (id, code) => {
    const names = JSON.stringify([...new Set(code.match(/external_\w+/g))])
    const { result } = await tool.execute({ code: `return describeTools(${names})` }, { id })
    return (JSON.stringify(result)?.match(/observed, not declared.*?(?:\\n|"[,}\]]|"$)/g) ?? []).join()
  }
  const reads = sound.filter(({ code }) => !/\{ *\w+:/.test(code.match(/external_\w+\([^)]*/g)?.join() ?? ''))
  for (const { code } of reads) await tool.execute({ code }, { id: 'first' })
  let [own, pooled] = [0, 0]
  for (const { code, expected } of wrong) {
    if (!expected.test((await shapesFor('first', code)).replace(/string|number|null|undefined/g, '')))
      continue
    own++
    if (expected.test(await shapesFor('second', code))) pooled++
  }
  console.log(
    `${name}: own shapes name the right field for ${own} wrong programs, and the pool for ${pooled}.`,
  )
}

for (const corpus of CORPORA) {
  const { name, tools } = corpus
  const [wrong, sound] = [
    await outcomesOf(corpus.wrong, { tools }),
    await outcomesOf(corpus.sound, { tools }),
  ]
  console.log(
    `${name}: ${count(wrong, ({ isCaught }) => isCaught)} of ${wrong.length} wrong programs are caught.`,
    `Of ${sound.length} sound ones, ${count(sound, ({ error }) => error)} are refused`,
    `and ${count(sound, ({ error, said }) => !error && said)} are warned of.`,
  )
  await compareChecks(name, corpus, tools)
  await compareChecks(`${name}, with output schemas`, corpus, await withOutputSchemas(corpus))
  await comparePooling(corpus)
}

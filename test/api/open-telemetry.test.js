import assert from 'node:assert/strict'
import { beforeEach, test } from 'node:test'
import { context, SpanStatusCode, trace } from '@opentelemetry/api'
import { AsyncLocalStorageContextManager } from '@opentelemetry/context-async-hooks'
import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base'
import { failureOf, resultOf } from '../support/code-mode.js'

const exporter = new InMemorySpanExporter()
const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] })
const tracer = provider.getTracer('test')

beforeEach(() => {
  exporter.reset()
  trace.disable()
  context.disable()
  trace.setGlobalTracerProvider(provider)
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable())
})

const tools = {
  find: {
    inputSchema: { type: 'object' },
    serial: true,
    execute: async () => tracer.startSpan('query').end(),
  },
  hang: { execute: () => new Promise(() => {}) },
}

function lineages() {
  const spans = exporter.getFinishedSpans()
  const byId = new Map(spans.map((span) => [span.spanContext().spanId, span]))
  const lineage = (span) => (span ? [...lineage(byId.get(span.parentSpanContext?.spanId)), span.name] : [])
  return spans.map((span) => lineage(span).join(' > ').replaceAll('execute_tool ', '')).sort()
}

const everythingRecorded = () =>
  JSON.stringify(exporter.getFinishedSpans().map((span) => [span.attributes, span.status, span.events]))

test("each run is a span under its caller's, with a child per call", async () => {
  const request = (name) =>
    tracer.startActiveSpan(name, (span) =>
      resultOf({ tools }, 'await external_find()').then(() => span.end()),
    )
  await Promise.all([request('a'), request('b')])
  const levels = [
    '',
    ' > execute_typescript',
    ' > execute_typescript > find',
    ' > execute_typescript > find > query',
  ]
  assert.deepEqual(
    lineages(),
    ['a', 'b'].flatMap((name) => levels.map((level) => name + level)),
  )
  const { attributes } = exporter.getFinishedSpans().find((span) => span.name === 'execute_tool find')
  assert.deepEqual(
    [attributes['gen_ai.operation.name'], attributes['gen_ai.tool.name']],
    ['execute_tool', 'find'],
  )
})

test('calls are children of their run without a context manager too', async () => {
  context.disable()
  await resultOf({ tools }, 'await external_find()')
  assert.deepEqual(lineages(), ['execute_typescript', 'execute_typescript > find', 'query'])
})

test('refused and unfinished calls end as errors, and arguments appear only when asked for', async () => {
  const code = 'external_hang({ key: "hunter2" }); await external_find("hunter2")'
  await failureOf({ tools }, code)
  assert.deepEqual(
    exporter.getFinishedSpans().map((span) => [span.status.code, span.attributes['codemode.call.status']]),
    ['invalid', 'aborted', undefined].map((status) => [SpanStatusCode.ERROR, status]),
  )
  assert.doesNotMatch(everythingRecorded(), /hunter2/)
  await failureOf({ tools, telemetry: { recordArguments: true } }, code)
  assert.match(everythingRecorded(), /gen_ai.tool.call.arguments":"{\\"key\\":\\"hunter2/)
})

test('a tracer that throws disturbs nothing', async () => {
  trace.disable()
  trace.setGlobalTracerProvider({ getTracer: () => ({ startSpan: assert.fail }) })
  assert.equal(await resultOf({ tools }, 'await external_find(); return 1'), 1)
})

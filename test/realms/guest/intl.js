// Intl, the locale methods and Temporal give the same on every engine.
import assert from 'node:assert/strict'
import { test } from 'node:test'

const failure = (expression) =>
  `(() => { try { ${expression} } catch (e) { return [e.name, e instanceof Error] } })()`

/** Each is evaluated by the guest and by Node itself. */
const AS_IN_NODE = [
  '[1234567.891, -0, NaN, -Infinity, 10n ** 25n + 1n].map((n) => [n.toLocaleString(), n.toLocaleString("de", { style: "currency", currency: "EUR" })])',
  '[new Date(0), new Date(NaN)].map((d) => [d.toLocaleString(), d.toLocaleDateString("ja", { dateStyle: "full" }), d.toLocaleTimeString("en-US", { timeZone: "Asia/Tokyo" })])',
  '[[1234.5, null, new Date(0)].toLocaleString("fr", { timeZone: "UTC" }), "i".toLocaleUpperCase("tr"), "I".toLocaleLowerCase(["tr"])]',
  '["Zoe", "ärta", "adam", "Émile", "_x", "10", "9", "Яна", "a\\0b", "\\ud800"].sort((a, b) => a.localeCompare(b))',
  '["v10", "ö", "v2", "z"].sort((a, b) => a.localeCompare(b, "sv", { numeric: true }))',
  '["ä", "z", "a"].sort(new Intl.Collator("de").compare)',
  '[1.5, "12345678901234567890.12", { valueOf: () => 2 }, undefined].map(Intl.NumberFormat("en-IN").format)',
  '[new Intl.NumberFormat("en", { notation: "compact" }).formatToParts(1500), new Intl.NumberFormat("en").formatRange(1, 5)]',
  '[new Intl.DateTimeFormat().resolvedOptions(), new Intl.DateTimeFormat("en", { timeZone: "UTC" }).formatRange(0, new Date(9e7))]',
  'new Intl.DateTimeFormat("en", { year: "numeric" }).format() === String(new Date().getFullYear())',
  '[new Intl.RelativeTimeFormat("es", { numeric: "auto" }).format(-1, "day"), new Intl.PluralRules("en", { type: "ordinal" }).select(22)]',
  '[new Intl.ListFormat("en").format(new Set(["a", "b", "c"])), new Intl.DisplayNames("fr", { type: "region" }).of("DE")]',
  '[[...new Intl.Segmenter("en", { granularity: "word" }).segment("Hi 👩‍💻!")], new Intl.Segmenter().segment("a👩‍💻").containing(2)]',
  '[new Intl.Locale("zh-TW").maximize().script, (1234).toLocaleString(new Intl.Locale("de")), `${new Intl.Locale("en", { region: "GB" })}`]',
  '[Intl.getCanonicalLocales("EN-us"), Intl.NumberFormat.supportedLocalesOf(["de", "zz"]), Intl.supportedValuesOf("currency").length]',
  failure('new Intl.NumberFormat("en", { style: "currency" })'),
  failure('new Date().toLocaleString("en", { timeZone: "Mars/Olympus" })'),
  failure('new Intl.DateTimeFormat().format(NaN)'),
  failure('(1).toLocaleString("en", { maximumFractionDigits: NaN })'),
]

export function testIntl({ run }) {
  async function resultOf(code) {
    const { result, error, warnings } = await run(code)
    assert.deepEqual([error, warnings], [undefined, undefined])
    return result
  }

  test('Intl and the locale methods give what Node gives', async () => {
    const result = await resultOf(`return [${AS_IN_NODE.join(',\n')}]`)
    AS_IN_NODE.forEach((source, at) =>
      assert.deepEqual(result[at], JSON.parse(JSON.stringify((0, eval)(source))), source),
    )
  })

  test('Intl formats Temporal values, also with a format that was made first', async () => {
    const result = await resultOf(`
      const format = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeZone: 'Asia/Tokyo' })
      const day = Temporal.PlainDate.from('2026-01-31')
      return [format.format(Temporal.Instant.from('2026-01-31T20:00:00Z')), format.format(day),
        format.formatToParts(day)[0].value, format.format(0), format.format() === format.format(Date.now())]`)
    assert.deepEqual(result, ['1 Feb 2026', '31 Jan 2026', '31', '1 Jan 1970', true])
  })

  test('Temporal knows the zones, and agrees with Date on the present', async () => {
    const result = await resultOf(`
      const evening = new Date('2025-03-09T03:30:00Z').toTemporalInstant().toZonedDateTimeISO('America/New_York')
      let problem
      try { evening.withTimeZone('Mars/Olympus') } catch (e) { problem = e.name }
      return [evening.toPlainDate(), evening.add({ days: 1 }).offset, problem,
        Math.abs(Temporal.Now.instant().epochMilliseconds - Date.now()) < 5000,
        Temporal.Now.zonedDateTimeISO().offsetNanoseconds / 6e10 + new Date().getTimezoneOffset(),
        Temporal.PlainDate.from('2025-01-31').add({ months: 1 }).toLocaleString('en-US')]`)
    assert.deepEqual(result, ['2025-03-08', '-04:00', 'RangeError', true, 0, '2/28/2025'])
  })
}

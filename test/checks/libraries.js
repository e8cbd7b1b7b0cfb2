// CSV and Temporal in programs.
import assert from 'node:assert/strict'
import { test } from 'node:test'

const ROWS = [
  { sku: '007', price: '1,5' },
  { sku: 'say "hi"', price: 'a\r\nb' },
]
const FILES = {
  'CRLF and a BOM': '\ufeffsku,price\r\n007,"1,5"\r\n"say ""hi""","a\r\nb"\r\n',
  'semicolons with decimal commas': 'sku;price\n007;1,5\n"say ""hi""";"a\r\nb"',
  'tabs and blank lines': '\nsku\tprice\n\n007\t1,5\n"say ""hi"""\t"a\r\nb"\n\n',
  'mixed line ends': 'sku|price\r\n007|1,5\n"say ""hi"""|"a\r\nb"\r\n',
  'lone CRs': 'sku;price\r007;1,5\r"say ""hi""";"a\r\nb"\r',
  "Excel's separator line": '\ufeffsep=:\r\nsku:price\r\n007:1,5\r\n"say ""hi""":"a\r\nb"',
}

export function testLibraries({ run }) {
  async function resultOf(code) {
    const { result, error, warnings } = await run(code, { tools: {} })
    assert.deepEqual([error, warnings], [undefined, undefined])
    return result
  }

  test('parseCsv reads files as they are saved', async () => {
    const parsed = await resultOf(
      `return Object.entries(${JSON.stringify(FILES)}).map(([name, text]) => [name, parseCsv(text)])`,
    )
    assert.deepEqual(
      parsed,
      Object.keys(FILES).map((name) => [name, ROWS]),
    )
  })

  test('parseCsv loses no cell, or says why it cannot go on', async () => {
    const result = await resultOf(String.raw`
      const problem = (...args) => { try { parseCsv(...args) } catch (e) { return e.message } }
      return [parseCsv('a,a, __proto__\n1,2,3,\n4').map(Object.entries), parseCsv('n\n1,5'), parseCsv(''), parseCsv('1,2', { header: false }),
        problem('a,b\n1,2\n3,4,5'), problem('a,b\n1,"2\n3,4'), problem({}), problem('a', { separator: ';' })]`)
    assert.deepEqual(result[0].map(String), ['a,1,a_2,2,__proto__,3', 'a,4,a_2,,__proto__,'])
    assert.deepEqual(result.slice(1, 4), [[{ n: '1,5' }], [], [['1', '2']]])
    const patterns = [
      /row 3 has 3 cells/,
      /row 2 has a quote/,
      /as a string, and got object/,
      /"separator".*delimiter/,
    ]
    patterns.forEach((pattern, index) => assert.match(result[4 + index], pattern))
  })

  test('toCsv writes a formula as text, and a number as a number', async () => {
    const result = await resultOf(String.raw`return [
      toCsv([{ a: '=1+1', '@b': -5 }, { a: '-2.5', c: new Date(0) }, { a: '-2+cmd\n|x', c: { d: [1] } }]),
      toCsv([[1, 'a;b']], { delimiter: ';' }), toCsv([{ a: 1, b: 2 }], { columns: ['b'] }), toCsv([]),
      parseCsv(toCsv(${JSON.stringify(ROWS)}))]`)
    const lines = [
      `a,"'@b",c`,
      `"'=1+1",-5,`,
      '-2.5,,1970-01-01T00:00:00.000Z',
      `"'-2+cmd\n|x",,"{""d"":[1]}"`,
    ]
    assert.deepEqual(result, [lines.join('\r\n'), '1;"a;b"', 'b\r\n2', '', ROWS])
  })

  test('Temporal knows the zones, and agrees with Date on the present', async () => {
    const result = await resultOf(`
      const hadIntl = typeof Intl
      const evening = new Date('2025-03-09T03:30:00Z').toTemporalInstant().toZonedDateTimeISO('America/New_York')
      let problem
      try { evening.withTimeZone('Mars/Olympus') } catch (e) { problem = e.name }
      return [evening.toPlainDate(), evening.add({ days: 1 }).offset, problem, hadIntl === typeof Intl,
        Math.abs(Temporal.Now.instant().epochMilliseconds - Date.now()) < 5000,
        Temporal.Now.zonedDateTimeISO().offsetNanoseconds / 6e10 + new Date().getTimezoneOffset(),
        Temporal.PlainDate.from('2025-01-31').add({ months: 1 }).toLocaleString('en-US')]`)
    assert.deepEqual(result, ['2025-03-08', '-04:00', 'RangeError', true, true, 0, '2/28/2025'])
  })
}

// parseCsv and toCsv.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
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

const TABLE = 'Date,Text,Amount\n2026-01-02,"Rent, flat",-800.00\n2026-01-03,007,-4.50\n2026-01-04,Tea,12\n'
const RECORDS = [
  { Date: '2026-01-02', Text: 'Rent, flat', Amount: '-800.00' },
  { Date: '2026-01-03', Text: '007', Amount: '-4.50' },
  { Date: '2026-01-04', Text: 'Tea', Amount: '12' },
]
const CITIES = [
  { name: 'Ann', city: 'Oslo' },
  { name: 'Bo', city: 'Lund' },
]

/** Each has the file, what is read from it, a pattern for its warning if it has one, and options. */
const EXPORTS = {
  'a title': [`Account statement\n${TABLE}`, RECORDS],
  'a title as a spreadsheet saves it': [`Statement,,\n,,\n${TABLE}`, RECORDS],
  'a title above semicolons': [
    'Umsätze, Januar\nTag;Betrag\n1;1,5\n2;2,5',
    [
      { Tag: '1', Betrag: '1,5' },
      { Tag: '2', Betrag: '2,5' },
    ],
  ],
  'a title above years': [
    'Sales\nLand,2025,2026\nNO,1,2',
    [{ Land: 'NO', 2025: '1', 2026: '2' }],
    /took row 2/,
  ],
  'a title above words': [
    'Our customers\nname,city\nAnn,Oslo\nBo,Lund',
    CITIES,
    /took row 2.*"Our customers"/,
  ],
  'a title above no rows': ['Statement\n\nDate,Amount\n', [], /took row 3/],
  'details of the account': [
    `Owner,Ann Lee\nAccount:,123\n\n${TABLE}`,
    RECORDS,
    /took row 4.*"Owner, Ann Lee"/,
  ],
  'details above two columns': [
    'Account,123\nPeriod,March\n\nDate,Amount\n2026-01-02,5',
    [{ Date: '2026-01-02', Amount: '5' }],
    /took row 4/,
  ],
  'two tables': [
    'a,b\nx,1\n\nc,d\ny,2',
    [
      { a: 'x', b: '1' },
      { a: 'c', b: 'd' },
      { a: 'y', b: '2' },
    ],
    /row 4.*another table.*skipRows: 3/,
  ],
  'a second CR at each line end': [TABLE.replaceAll('\n', '\r\r\n'), RECORDS],
  'padding at the end': [`${TABLE}\x1a\0\0`, RECORDS],
  'names of groups': [`Entry,,Money\n${TABLE}`, RECORDS, /took row 2/],
  comments: [
    `# Made on 1 May, 2026, at noon\n# by "us"\n${TABLE.replace('\n2026-01-04', '\n# checked$&')}`,
    RECORDS,
  ],
  'comments above one column': ['# Exported\nname\nAnn', [{ name: 'Ann' }]],
  'a header that starts like a comment': ['# of items,name\n3,tea', [{ '# of items': '3', name: 'tea' }]],
  'a cell that starts like a comment': [
    'id,name\n#12,tea\n# 13,',
    [
      { id: '#12', name: 'tea' },
      { id: '# 13', name: '' },
    ],
  ],
  'an index without a title': [
    ',a,b\nx,none,q\ny,1,z',
    [
      { '': 'x', a: 'none', b: 'q' },
      { '': 'y', a: '1', b: 'z' },
    ],
  ],
  'rows of separators': [`${TABLE},,\r\n"","",""\n , ,\n`, RECORDS],
  'a separator after each row': [TABLE.replaceAll('\n', ',\n'), RECORDS],
  'spaces around cells': [TABLE.replace(/,(?! )/g, ' , '), RECORDS],
  'spaces in quotes': ['a,b\n" x ", "y,\n "', [{ a: ' x ', b: 'y,\n ' }]],
  'spaces that are meant': ['a,b\n x ,y', [{ a: ' x ', b: 'y' }], undefined, { trim: false }],
  "Excel's text cells": ['a,b,c\n="007","=""008""",="1,5"', [{ a: '007', b: '008', c: '1,5' }]],
  'a code fence': ['```csv\n' + TABLE + '```\n', RECORDS],
  'pages joined': [TABLE + TABLE, [...RECORDS, ...RECORDS], /repeat the header/],
  'a footer': [`${TABLE}\nEnd of statement\n`, RECORDS, /under the table, from row 6/],
  totals: [
    `${TABLE}Total,,-792.50`,
    [...RECORDS, { Date: 'Total', Text: '', Amount: '-792.50' }],
    /row 5.*totals/,
  ],
  units: [
    'a,b\n,kg\nx,1',
    [
      { a: '', b: 'kg' },
      { a: 'x', b: '1' },
    ],
    /row 2.*units/,
  ],
  'a download that broke off': [
    `${TABLE}2026-01`,
    [...RECORDS, { Date: '2026-01', Text: '', Amount: '' }],
    /cut short/,
  ],
  'one column of names': [
    'name\nDoe, Jane\nRoe, Rick',
    [{ name: 'Doe, Jane' }, { name: 'Roe, Rick' }],
    /one column/,
  ],
  'a title or a header': ['tags\na;b\nc;d', /cannot tell.*skipRows: 1.*skipRows: 0/],
  'a header, when told': ['tags\na;b\nc;d', [{ tags: 'a;b' }, { tags: 'c;d' }], undefined, { skipRows: 0 }],
  'a title, when told': ['People\nname;city\nAnn;Oslo\nBo;Lund', CITIES, undefined, { skipRows: 1 }],
  'a header that is too short': ['a,b\n1,2,3\n4,5,6', /row 2 has 3 cells/],
  'UTF-16 bytes': [[...Buffer.from(`\ufeff${TABLE}`, 'utf16le')], RECORDS],
  "an API's file": [{ mimeType: 'text/csv', base64: btoa(TABLE) }, RECORDS],
  'bytes of a code page': [[0x61, 0x0a, 0x80], /is not UTF-8 text.*encoding: 'windows-1252'/],
  'those, when told': [[0x61, 0x0a, 0x80], [{ a: '€' }], undefined, { encoding: 'windows-1252' }],
  'text that was read in the wrong encoding': ['a\nPi\ufffda', [{ a: 'Pi\ufffda' }], /wrong encoding/],
  'an error page': ['<!DOCTYPE html><p>Sign in, please', /HTML or XML/],
}

const SPECTRUM = new URL('../../../../shared/csv-spectrum/', import.meta.url)

export function testCsv({ run, name: transport }) {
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

  test('parseCsv reads the table out of an export, or names the cause', async () => {
    // A sandbox starts a process for each run, and its parser is the same.
    const cases = Object.entries(EXPORTS).filter(
      (_, at) => ['process', 'quickjs'].includes(transport) || at % 12 === 7,
    )
    for (const [name, [file, expected, warning, options = {}]] of cases) {
      const {
        result,
        error,
        warnings = [],
      } = await run(`return parseCsv(...${JSON.stringify([file, options])})`)
      if (expected instanceof RegExp) assert.match(error?.message ?? 'no error', expected, name)
      else assert.deepEqual(result ?? error, expected, name)
      assert.match(warnings.join('\n'), warning ?? /^$/, name)
    }
  })

  test(
    'parseCsv reads csv-spectrum',
    { skip: !existsSync(SPECTRUM) && '../shared/csv-spectrum is absent' },
    async () => {
      const read = (path) => readFileSync(new URL(path, SPECTRUM), 'utf8')
      // That file's JSON has other values than its CSV.
      const names = readdirSync(new URL('csvs', SPECTRUM)).filter(
        (name) => name !== 'location_coordinates.csv',
      )
      assert.deepEqual(
        await resultOf(
          `return ${JSON.stringify(names.map((name) => read(`csvs/${name}`)))}.map((text) => parseCsv(text))`,
        ),
        names.map((name) => JSON.parse(read(`json/${name.replace(/csv$/, 'json')}`))),
      )
    },
  )

  test('toCsv writes a formula as text and says so, unless it is told not to', async () => {
    const { result, warnings } = await run(String.raw`
      const rows = [{ a: '=1+1', '@b': -5 }, { a: '-2.5', c: new Date(0) }, { a: '-2+cmd\n|x', c: { d: [1] } }]
      return [toCsv(rows), toCsv([{ phone: '+44 20' }], { escapeFormulas: false })]`)
    const lines = [
      `a,"'@b",c`,
      `"'=1+1",-5,`,
      '-2.5,,1970-01-01T00:00:00.000Z',
      `"'-2+cmd\n|x",,"{""d"":[1]}"`,
    ]
    assert.deepEqual(result, [lines.join('\r\n'), 'phone\r\n+44 20'])
    assert.match(warnings.join('\n'), /^toCsv put ' in front of 3 cells.*"@b".*escapeFormulas: false \}\.$/)
  })

  test('what toCsv writes reads back the same', async () => {
    const tables = [
      ROWS,
      [{ note: 'a' }, { note: '' }, { note: 'b' }],
      [{ tags: 'a;b' }, { tags: 'c;d' }],
      [
        { a: ' x', b: 'y, "z"\r' },
        { a: '', b: '' },
      ],
    ]
    const result = await resultOf(`return [${JSON.stringify(tables)}.map((rows) => parseCsv(toCsv(rows))),
      toCsv([[1, 'a;b']], { delimiter: ';' }), toCsv([{ a: 1, b: 2 }], { columns: ['b'] }), toCsv([])]`)
    assert.deepEqual(result, [tables, '1;"a;b"', 'b\r\n2', ''])
  })

  test(
    '20 MB are read and written again in the default memory',
    { skip: transport !== 'process' && 'one engine is enough' },
    async () => {
      const line = (n) =>
        `${n},2026-01-${10 + (n % 19)},Customer ${n},"Oslo, N",${n % 50},${(n * 1.37).toFixed(2)},paid`
      const text = [
        'id,date,name,city,units,amount,status',
        ...Array.from({ length: 340_000 }, (_, n) => line(n)),
      ].join('\r\n')
      assert.ok(text.length > 20 * 2 ** 20)
      const code = 'const text = await external_read(); return toCsv(parseCsv(text)) === text'
      const { result, error } = await run(code, {
        tools: { read: { execute: () => text } },
        timeout: 120_000,
      })
      assert.equal(result ?? error, true)
    },
  )
}

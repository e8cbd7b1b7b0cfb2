import assert from 'node:assert/strict'
import { test } from 'node:test'
import { decodeText, whyNotText } from '../../dist/base/decode.js'

const utf16 = Buffer.from('\ufeffPiña €', 'utf16le')
const windows1252 = Buffer.from('Pi\xf1a \x80', 'latin1')

test('the byte order mark decides, then the charset, then UTF-8', () => {
  for (const [bytes, type] of [
    [Buffer.from('Piña €')],
    [Buffer.from('\ufeffPiña €'), 'text/csv; charset=iso-8859-1'],
    [utf16, 'text/csv; charset=utf-8'],
    [Buffer.from(utf16).swap16(), null],
    [windows1252, 'text/csv;Charset="Windows-1252"'],
  ]) {
    assert.equal(decodeText(bytes, type), 'Piña €')
  }
  assert.equal(decodeText(Buffer.from('goqCsw==', 'base64'), 'text/plain; charset=Shift_JIS'), 'ｊさ')
})

test('other bytes are not guessed at', () => {
  assert.equal(decodeText(windows1252, 'text/csv'), undefined)
  assert.equal(whyNotText(windows1252, 'text/csv'), 'is not UTF-8 text')
  assert.equal(decodeText(utf16.subarray(0, -1)), undefined)
  assert.equal(decodeText(Buffer.from('tea'), 'text/csv; charset=klingon'), undefined)
})

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { throttlingOf } from '../../../dist/sources/http/rate-limit.js'

const date = 'Wed, 01 Jan 2020 00:00:00 GMT'
const now = Date.parse(date)

/** False for an answer that is no rate limit. */
function waitOf(status, headers, body) {
  const throttling = throttlingOf({ status, headers: new Headers({ date, ...headers }) }, body)
  return throttling ? throttling.retryAfterMs : false
}

test("the wait is read from each kind of header, by the server's clock", () => {
  for (const headers of [
    { 'retry-after': '7' },
    { 'retry-after': new Date(now + 7000).toUTCString() },
    { 'retry-after': '7', 'x-ratelimit-reset': '3600' },
    { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': now / 1000 + 7 },
    { 'x-rate-limit-reset': now + 7000 },
    { 'x-ratelimit-reset': new Date(now + 7000).toISOString() },
    { 'ratelimit-reset': '7' },
    { ratelimit: '"default";r=0;t=7' },
    { ratelimit: 'limit=10, remaining=0, reset=7' },
  ]) {
    assert.equal(waitOf(429, headers), 7000, JSON.stringify(headers))
  }
  assert.equal(waitOf(429, { 'retry-after': 'soon 1' }), undefined)
})

test('a 403 is a rate limit only if it says so', () => {
  const quota = (remaining) => ({ 'x-ratelimit-remaining': remaining, 'x-ratelimit-reset': now / 1000 + 60 })
  assert.equal(waitOf(403, quota(0)), 60_000)
  assert.equal(waitOf(403, { 'retry-after': '1' }), 1000)
  assert.equal(waitOf(403, quota(4000), 'You have exceeded a secondary rate limit'), undefined)
  assert.equal(waitOf(403, quota(4000), 'Must have admin rights'), false)
  assert.equal(waitOf(403, {}), false)
  assert.equal(waitOf(404, quota(0)), false)
})

import assert from 'node:assert/strict'
import { after, before, describe, test } from 'node:test'
import { chromiumPath, serveExample } from '../../support/browser.js'

const skip = !chromiumPath && 'Chromium is not on PATH'

describe('the browser example, built with Vite', { skip }, () => {
  let site
  let page
  before(async () => {
    site = await serveExample()
    page = await site.open()
  })
  after(() => site?.close())

  const finished = (on = page) => on.waitForSelector('#status.succeeded, #status.failed')

  async function pick(sample) {
    await page.getByRole('button', { name: sample }).click()
  }

  async function type(code) {
    await page.fill('#program', code)
    await page.keyboard.press('Control+Enter')
    await finished()
  }

  test('answers the shop question, with a timeline', async () => {
    await finished()
    assert.equal(await page.innerText('#status'), 'Succeeded')
    assert.equal(await page.locator('#result tr').count(), 1 + 5)
    assert.equal(await page.locator('#timeline li.ok').count(), 6)
  })

  test('shows logs, and marks the line of an error', async () => {
    await type('console.log("<b>first</b>")\nconst rows: any[] = []\nreturn rows[0].name')
    assert.equal(await page.innerText('#logs'), '<b>first</b>')
    assert.equal(await page.innerText('#error-line'), 'line 3')
    assert.equal(await page.innerText('#painted .failed'), 'return rows[0].name')
  })

  test('refuses a bad argument', async () => {
    await pick('Bad argument')
    await finished()
    assert.match(await page.innerText('#error-message'), /\/limit must be <= 50, got 500/)
  })

  test('holds the memory limit', async () => {
    await pick('Memory hog')
    await finished()
    assert.equal(await page.innerText('#error-name'), 'MemoryLimitError')
  })

  test('stays responsive while an endless loop times out', async () => {
    await pick('Endless loop')
    await page.waitForSelector('#logs li')
    const stateAfterFrames = await page.evaluate(async () => {
      for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame)
      return document.getElementById('status').textContent
    })
    assert.equal(stateAfterFrames, 'Running')
    await finished()
    assert.match(await page.innerText('#error-message'), /timed out after 3000ms/)
  })

  test('stops a stuck worker, and runs the next program', async () => {
    await page.fill('#program', 'console.log(1); Array(2 ** 32 - 1).indexOf(1)')
    await page.click('#run')
    await page.waitForSelector('#logs li')
    await page.click('#stop')
    await finished()
    assert.equal(await page.innerText('#error-name'), 'AbortError')
    await type('return 1 + 1')
    assert.equal(await page.innerText('#result'), '2')
  })

  test('lets a program catch a stack overflow', async () => {
    await type('try { (function f() { f() })() } catch (e) { return e.name }')
    assert.equal(await page.innerText('#result'), '"RangeError"')
  })

  test("reports an overflow of the browser's own stack, and runs the next program", async () => {
    await type('JSON.parse("[".repeat(1e6))')
    assert.match(await page.innerText('#error-message'), /stack overflow/)
    await type('return JSON.parse("[1]")[0]')
    assert.equal(await page.innerText('#result'), '1')
  })

  test('keeps an edited program across samples and reloads, until it is reset', async () => {
    await pick('Bad argument')
    await type('return "mine"')
    await pick('Top products')
    await pick('Bad argument')
    assert.equal(await page.inputValue('#program'), 'return "mine"')
    await page.reload()
    await finished()
    assert.equal(await page.innerText('#result'), '"mine"')
    page.once('dialog', (dialog) => dialog.accept())
    await pick('Reset')
    assert.match(await page.inputValue('#program'), /limit: 500/)
  })

  test('says that its engine is loading, and starts no clock until it has', async () => {
    const slow = await site.open()
    let release
    const held = new Promise((resolve) => (release = resolve))
    await slow.route('**/assets/quickjs-*', (route) => held.then(() => route.continue()))
    await slow.reload({ waitUntil: 'commit' })
    await slow.getByRole('button', { name: 'Bad argument' }).click()
    assert.deepEqual(
      [await slow.innerText('#status'), await slow.innerText('#clock')],
      ['Loading the engine…', ''],
    )
    release()
    await finished(slow)
    assert.equal(await slow.innerText('#error-name'), 'ValidationError')
  })

  test('works under the documented Content Security Policy, and names it under a stricter one', async () => {
    const policy = "script-src 'self' 'wasm-unsafe-eval'; worker-src"
    const allowed = await site.open({ contentSecurityPolicy: `${policy} blob:` })
    await finished(allowed)
    assert.equal(await allowed.innerText('#status'), 'Succeeded')
    const refused = await site.open({ contentSecurityPolicy: `${policy} 'self'` })
    await finished(refused)
    assert.match(await refused.innerText('#error-message'), /worker-src blob:/)
  })

  test('gives no warning, in the build or on the page', () => assert.deepEqual(site.problems, []))
})

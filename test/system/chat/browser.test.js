// The chat example in headless Chromium. With SCREENSHOTS=FOLDER it saves what it sees.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { launchChromium, needsChromium } from '../../support/browser.js'
import { startChatServer } from './support.js'

test('refunds wait across a restart, and those approved are paid once', needsChromium, async (t) => {
  const server = await startChatServer(t)
  const browser = await launchChromium()
  t.after(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1200, height: 860 } })
  const errors = []
  page.on('pageerror', (error) => errors.push(error))
  const { SCREENSHOTS } = process.env
  const shoot = (name) => SCREENSHOTS && page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) })
  const button = (name) => page.getByRole('button', { name })

  await page.goto(server.url)
  await button('Refund the orders').waitFor()
  await shoot('welcome')
  // Notes each state of the calls, as some last only a moment.
  await page.evaluate(() => {
    window.seenRunning = new Set()
    new MutationObserver(() => {
      for (const name of document.querySelectorAll('.calls li:has(.running) code'))
        window.seenRunning.add(name.textContent)
    }).observe(document.body, { childList: true, subtree: true })
  })
  await button('Refund the orders').click()
  await button('Approve $185.00').waitFor()
  await shoot('pending')
  assert.ok(await page.evaluate(() => window.seenRunning.has('getComplaint')), 'calls show while they run')
  assert.equal(await page.locator('.approval label').count(), 4)
  assert.ok(await button('Send').isDisabled())

  assert.match(await page.innerText('.approval'), /Broken <b>again<\/b> & the box/)
  assert.equal(await page.locator('b').count(), 0)

  await server.kill()
  await button('Approve').click()
  await page.getByRole('alert').getByText('does not answer').waitFor()
  await shoot('offline')
  assert.deepEqual(server.refundedOrders(), [])
  await server.start()
  await page.getByRole('alert').waitFor({ state: 'hidden' })

  await page.reload()
  await page.getByLabel('Hana Sato').uncheck()
  await page.setViewportSize({ width: 390, height: 800 })
  await button('Approve $149.00').scrollIntoViewIfNeeded()
  await shoot('phone')
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390)
  await page.setViewportSize({ width: 1200, height: 860 })
  await button('Approve $149.00').click()
  await page.getByText(/I refunded \$149\.00 to Maya.*Nothing went to Hana Sato\./).waitFor()
  await page.locator('#send:enabled').waitFor()
  await shoot('done')
  assert.deepEqual(server.refundedOrders(), ['A-1041', 'A-1043', 'A-1047'])
  assert.equal(await page.locator('#orders .badge').count(), 3)
  const states = await page.locator('.calls .state').allInnerTexts()
  assert.deepEqual(states, [...Array(10).fill('Done'), 'Declined', 'Done'])

  await page.emulateMedia({ colorScheme: 'dark' })
  await page.getByLabel('Message').fill('Who <i>complained</i>?')
  await page.keyboard.press('Enter')
  await page.getByText(/5 customers have written.*handle is cracked\./s).waitFor()
  await page.locator('summary').last().click()
  await shoot('dark')
  assert.equal(await page.locator('b, i').count(), 0)
  assert.deepEqual(errors, [])
})

// The chat example in headless Chromium. With SCREENSHOTS=FOLDER it saves what it sees.
import assert from 'node:assert/strict'
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { after, before, describe, test } from 'node:test'
import { launchChromium, needsChromium } from '../../support/browser.js'
import { recordingServer } from '../../sources/openapi/support.js'
import { eventually } from '../../support/mcp.js'
import { startChatServer } from './support.js'

const PHONE = { viewport: { width: 390, height: 700 }, hasTouch: true, isMobile: true }

describe('the chat page', needsChromium, () => {
  let browser
  before(async () => (browser = await launchChromium()))
  after(() => browser.close())

  async function openTab(t, url, options = { viewport: { width: 1200, height: 860 } }) {
    const page = await browser.newPage(options)
    const errors = []
    page.on('pageerror', (error) => errors.push(error))
    t.after(() => page.close().then(() => assert.deepEqual(errors, [])))
    await page.goto(`${url}/?chat=one`)
    const { SCREENSHOTS } = process.env
    return {
      page,
      shoot: (name) => SCREENSHOTS && page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) }),
      button: (name) => page.getByRole('button', { name }),
      /** It hears nothing from the server until it next sends something. */
      goStale() {
        let hasPosted = false
        return page.route('**/chats/*', (route) => {
          hasPosted ||= route.request().method() === 'POST'
          return hasPosted ? route.continue() : route.abort()
        })
      },
    }
  }

  test('a server that is killed while it pays goes on, and pays what was approved once', async (t) => {
    const server = await startChatServer(t)
    const { page, shoot, button } = await openTab(t, server.url)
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
    await button('Refund the orders').dblclick()
    // A slow click, during which the calls change and the form comes.
    await page.locator('summary').click({ delay: 2000 })
    await button('Approve $185.00').waitFor()
    assert.equal(await page.locator('details[open]').count(), 1)
    await page.locator('summary').click()
    assert.deepEqual([await page.locator('.user').count(), await page.isVisible('#notice')], [1, false])
    await shoot('pending')
    assert.ok(await page.evaluate(() => window.seenRunning.has('getComplaint')), 'calls show while they run')
    assert.equal(await page.locator('.approval label').count(), 4)
    assert.ok(await button('Send').isDisabled())

    assert.match(await page.innerText('.approval'), /Broken <b>again<\/b> & the box/)
    assert.equal(await page.locator('b').count(), 0)

    await page.getByLabel('Hana Sato').uncheck()
    await button('Approve $149.00').click()
    assert.equal(await page.evaluate(() => document.activeElement.id), 'text')
    await eventually(() => server.refundedOrders().length > 0)
    await server.kill()
    await page.getByRole('alert').getByText('does not answer').waitFor()
    await shoot('offline')
    await server.start()
    await page.getByRole('alert').waitFor({ state: 'hidden' })
    await page.reload()
    await page.locator('.program').waitFor()
    assert.equal(await page.locator('.approval').count(), 0)
    await shoot('recovering')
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
  })

  test('a tab that decides second is told so, and on a phone the end stays in view', async (t) => {
    const server = await startChatServer(t)
    const [desk, phone] = [await openTab(t, server.url), await openTab(t, server.url, PHONE)]
    await phone.button('Refund the orders').tap()
    await phone.button('Approve $185.00').waitFor()
    await phone.shoot('phone-pending')
    await phone.goStale()
    await desk.button('Approve $185.00').click()
    // A click returns before its request has arrived.
    await eventually(() => server.refundedOrders().length > 0)
    await phone.button('Decline all').tap()
    for (const { page } of [desk, phone]) {
      await page.getByText(/I refunded \$185\.00/).waitFor()
      await page.locator('#send:enabled').waitFor()
      assert.equal(await page.locator('.problem:visible').count(), 0)
    }
    assert.match(await phone.page.innerText('#notice'), /^Someone else decided these refunds first/)
    assert.equal(server.refundedOrders().length, 4)
    await phone.shoot('phone-second')

    await phone.page.evaluate(() => document.getElementById('scroller').scrollTo(0, 0))
    await phone.page.getByLabel('Message').fill('Hello')
    await phone.button('Send').tap()
    await phone.page.getByText(/I am a script.*real model/).waitFor()
    await phone.page.waitForFunction(() => {
      const [last, scroller] = ['#transcript > :last-child', '#scroller'].map((one) =>
        document.querySelector(one).getBoundingClientRect(),
      )
      return last.top >= 0 && last.bottom <= scroller.bottom
    })
    assert.equal(await phone.page.evaluate(() => document.documentElement.scrollWidth), 390)
  })

  test('a run that has expired leaves a plain sentence and a usable chat', async (t) => {
    const server = await startChatServer(t)
    await server.turn({ text: 'Refund' })
    const { page, button, shoot, goStale } = await openTab(t, server.url)
    await button('Approve').waitFor()
    await goStale()
    await server.kill()
    for (const file of readdirSync(server.folder))
      if (file.startsWith('runs.db')) rmSync(join(server.folder, file))
    await server.start()
    await button('Approve').click()
    await page.getByText('This waited too long, and has expired.').waitFor()
    await shoot('expired')
    await page.getByLabel('Message').fill('Hello')
    await button('Send').click()
    await page.getByText('I am a script').waitFor()
    assert.deepEqual([await page.locator('.problem:visible').count(), server.refundedOrders()], [0, []])
  })

  test('a model that hangs is shown to, and is given up', async (t) => {
    const { url } = await recordingServer(t, () => {})
    const server = await startChatServer(t, {
      MODEL: 'some/model',
      MODEL_TIMEOUT_MS: '2000',
      AI_GATEWAY_URL: url,
      AI_GATEWAY_API_KEY: 'test',
    })
    const { page, button } = await openTab(t, server.url)
    await button('Who has complained').click()
    await page.getByText('Waiting for the model').waitFor()
    await page.getByText('The model did not answer in time.').waitFor()
    await page.locator('#send:enabled').waitFor()
  })
})

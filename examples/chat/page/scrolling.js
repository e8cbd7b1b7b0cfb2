// Keeps the end of the transcript in view, unless the user has scrolled up to read.
import { byId } from '../../browser/dom.js'

const NEAR_END_PX = 60

const scroller = byId('scroller')
let isFollowing = true

export function showEnd() {
  isFollowing = true
  scroller.scrollTop = scroller.scrollHeight
  // On a phone the page itself scrolls too, down to the orders.
  scrollTo(0, 0)
}

export function followTranscript() {
  let lastTop = 0
  scroller.addEventListener('scroll', () => {
    const { scrollTop, scrollHeight, clientHeight } = scroller
    isFollowing =
      scrollHeight - scrollTop - clientHeight < NEAR_END_PX || (isFollowing && scrollTop >= lastTop)
    lastTop = scrollTop
  })
  // Whoever opens a program's code wants to read it.
  scroller.addEventListener('click', ({ target }) => {
    if (/** @type {Element} */ (target).closest('details:not([open])')) isFollowing = false
  })
  // A click is lost if its target moves away while it is pressed.
  let isPressed = false
  const follow = () => isFollowing && !isPressed && (scroller.scrollTop = scroller.scrollHeight)
  scroller.addEventListener('pointerdown', () => (isPressed = true))
  for (const type of ['pointerup', 'pointercancel'])
    addEventListener(type, () => setTimeout(() => ((isPressed = false), follow())))
  // The scroller itself shrinks for a notice, and for a phone's keyboard.
  const observer = new ResizeObserver(follow)
  for (const id of ['scroller', 'transcript', 'waiting']) observer.observe(byId(id))
}

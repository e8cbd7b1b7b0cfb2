const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' })

/** @param {number} cents */
export const money = (cents) => dollars.format(cents / 100)

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`

/**
 * @param {any} thrown
 * @returns {import('./index.js').Outcome}
 */
export const failure = (thrown) => ({
  success: false,
  error: { name: thrown?.name ?? 'Error', message: String(thrown?.message ?? thrown) },
})

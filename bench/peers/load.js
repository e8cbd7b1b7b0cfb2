/**
 * Imports a package from this folder's node_modules. By a computed name, so type checking does not need it.
 * @param {string} name
 * @returns {Promise<any>}
 */
export const loadPeer = (name) => import(name)

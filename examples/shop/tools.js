// Two tools over a made-up shop's data. They run in Node and, once bundled, in a browser.
import { z } from 'zod'
import products from './products.json' with { type: 'json' }
import ratings from './ratings.json' with { type: 'json' }

const product = z.object({
  id: z.string(),
  name: z.string(),
  category: z.string(),
  price: z.number().describe('In US dollars'),
  unitsSold: z.number(),
  inStock: z.number(),
  description: z.string(),
})

const rating = z.object({
  productId: z.string(),
  stars: z.number().describe('From 1 to 5'),
  author: z.string(),
  date: z.string(),
  verified: z.boolean(),
  comment: z.string(),
})

const getTopProducts = {
  id: 'getTopProducts',
  description: 'List the best-selling products, best first.',
  inputSchema: z.object({ limit: z.number().int().min(1).max(50).default(10) }),
  outputSchema: z.object({ products: z.array(product) }),
  /** @param {{ limit: number }} input */
  execute: async ({ limit }) => ({
    products: [...products].sort((a, b) => b.unitsSold - a.unitsSold).slice(0, limit),
  }),
}

const getProductRatings = {
  id: 'getProductRatings',
  description: 'List every customer rating of one product.',
  inputSchema: z.object({ productId: z.string() }),
  outputSchema: z.object({ ratings: z.array(rating) }),
  /** @param {{ productId: string }} input */
  execute: async ({ productId }) => {
    if (!products.some(({ id }) => id === productId)) throw new Error(`No product has the id "${productId}"`)
    return { ratings: ratings.filter((entry) => entry.productId === productId) }
  },
}

export const shopTools = { getTopProducts, getProductRatings }

/// <reference types="vite/client" />
import topProducts from '../shop/program.ts?raw'

/** By title. */
export const samples = {
  'Top products': topProducts,

  'Logs and a mistake': `const { products } = await external_getTopProducts({ limit: 3 })

for (const product of products) {
  const { ratings } = await external_getProductRatings({ productId: product.id })
  console.log(product.name, { ratings: ratings.length })
}

// There are three products, so the fourth is undefined.
return products[3].name
`,

  'Bad argument': `// The tool's schema allows a limit of 50 at most, so the tool never runs.
const { products } = await external_getTopProducts({ limit: 500 })

return products.length
`,

  'Endless loop': `console.log('Counting. The page stays responsive meanwhile.')

let count = 0
while (true) count++
`,

  'Memory hog': `const pages: Uint8Array[] = []

try {
  while (true) pages.push(new Uint8Array(1024 * 1024))
} catch {
  return 'A program cannot catch a limit, so this is never returned.'
}
`,
}

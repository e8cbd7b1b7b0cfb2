const { products } = await external_getTopProducts({ limit: 5 })

const average = (values: number[]): number => values.reduce((sum, n) => sum + n, 0) / values.length

return await Promise.all(
  products.map(async ({ id, name }) => {
    const { ratings } = await external_getProductRatings({ productId: id })
    const averageRating = Number(average(ratings.map((rating) => rating.stars)).toFixed(2))
    return { product: name, averageRating, ratings: ratings.length }
  }),
)

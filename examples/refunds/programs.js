// The program as a model would write it, and as it would mend it.

export const FIRST = `const { orders } = await external_listCancelledOrders({})
const refunds = await Promise.all(
  orders.map((order) => external_refund({ orderId: order.id, cents: order.cents })),
)
for (const [index, order] of orders.entries()) {
  const name = order.customer.name
  const text = \`Dear \${name}, we have paid you back (\${refunds[index].reference}).\`
  await external_sendReceipt({ orderId: order.id, to: order.contact, text })
}
return { refunded: refunds.length }`

export const MENDED_LINE = "const name = order.customer?.name ?? 'guest'"
export const MENDED = FIRST.replace('const name = order.customer.name', MENDED_LINE)

// From package.json, which a bundle cannot read.

export const name: string
export const version: string

export { type ResultImage, type SplitOutcome, splitImages } from './shared/images.js'

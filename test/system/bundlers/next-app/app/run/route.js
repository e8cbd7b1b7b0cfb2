import { report } from '../../report.js'

export const POST = async () => Response.json(await report())

// One turn of an agent, in a process of its own.
import { driverOf, openShop } from './shop.js'

const [framework, directory, decisions] = process.argv.slice(2)
const driver = await driverOf(framework, openShop(directory))
console.log(JSON.stringify(await (decisions ? driver.answer(JSON.parse(decisions)) : driver.start())))

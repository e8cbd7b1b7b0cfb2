import { report } from './report.js'

report().then((made) => console.log(JSON.stringify(made)))

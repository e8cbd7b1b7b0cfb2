// The tools that the fresh programs call: a library, a farm, an airline, an insurer, a gym and a podcast host.
// None is marked as a read or has a schema, and some reply with JSON in a string.
const reply = (value) => ({ execute: () => value })
const accepts = reply({ id: 'W-1', queued: true })

// prettier-ignore
const flights = [
  { flightNo: 'XY1', route: { from: 'OSL', to: 'LHR' }, phase: 'En Route', seats: { sold: 150, capacity: 180 }, delayMin: 12, departs: '2026-05-01T06:00:00Z' },
  { flightNo: 'XY2', route: { from: 'LHR', to: 'OSL' }, phase: 'Scheduled', seats: { sold: 0, capacity: 0 }, departs: 'TBA' },
  { flightNo: 'XY3', route: { from: 'OSL', to: 'CDG' }, phase: 'Diverted', seats: { sold: 90, capacity: 120 }, delayMin: 140, departs: '2026-05-01T09:00:00Z' },
]
// prettier-ignore
const claims = [
  { claim_no: 501, holder: { surname: 'Berg', contact: 'berg@home.example' }, stage: 'under_review', reserve: '1200.50', excess: 100, opened: 1767225600, documents: ['photo'] },
  { claim_no: 502, holder: { surname: 'Null', contact: 'null@home.example' }, stage: 'settled', reserve: '80.00', excess: 0, opened: 1769904000, documents: [] },
  { claim_no: 503, holder: { surname: 'Ito' }, stage: 'under_review', reserve: 'pending', excess: 250, opened: 1772323200, documents: ['invoice', 'Police Report'] },
]

// prettier-ignore
export const tools = {
  listLoans: reply({ loans: [
    { barcode: 'L1', title: 'Infinity and the Mind', borrower: 7, dueOn: '2026-04-01', renewals: 1, finePence: 120, condition: 'Good' },
    { barcode: 'L2', title: 'The undefined self', borrower: 8, dueOn: null, renewals: 0, finePence: 0, condition: 'Water-damaged' },
  ] }),
  listBorrowers: reply(JSON.stringify([{ cardNo: 7, displayName: 'Ola', isSuspended: false, branch: 'Central' }, { cardNo: 8, displayName: 'Pia', isSuspended: true, branch: 'North End' }])),
  sendNotice: accepts,
  getHarvest: reply('Field,Crop,Area (ha),Yield t,Organic\nF1,Winter wheat,12.5,96,true\nF2,Barley,0,0,false\nF3,Oats,4,n/a,false\n'),
  getFieldOwners: reply('field_id,owner,card\nF1,Ola,7\nF2,Pia,8\n'),
  listSensors: reply({ north: { moisture: [31, 29], battery: 0.8 }, south: { moisture: [], battery: 0.1 } }),
  orderSeed: accepts,
  searchFlights: { execute: ({ offset = 0 } = {}) => ({ results: flights.slice(offset, offset + 2), offset, total: 3 }) },
  getCrew: { execute: ({ flightNo }) => flightNo === 'XY2' ? { flightNo, captain: null, cabin: [] } : { flightNo, captain: { name: 'Moe', hours: 900 }, cabin: [{ name: 'Lin' }] } },
  issueVoucher: accepts,
  listClaims: { execute: ({ starting_after } = {}) => starting_after ? { data: claims.slice(2), has_more: false } : { data: claims.slice(0, 2), has_more: true } },
  getPolicy: reply({ content: JSON.stringify({ limit: 5000, perils: ['fire'] }), format: 'json' }),
  payClaim: accepts,
  listMembers: reply([
    { memberId: 'g1', first: 'Ulf', plan: 'Off-Peak', visits: [{ on: '2026-04-02', minutes: 50 }], monthlyFee: 25, frozen: 0 },
    { memberId: 'g2', first: 'Vera', plan: 'Premium', visits: [], monthlyFee: 60, frozen: 1, referrals: 2 },
  ]),
  updateMember: accepts,
  listEpisodes: { execute: ({ continuation } = {}) => continuation ? { episodes: [{ slug: 'three', stats: { plays: 5 }, durationSec: 60, tags: [] }], links: {} } : { episodes: [{ slug: 'why-nan-is-not-nan', summary: 'Why NaN is not equal to NaN', stats: { plays: 900 }, durationSec: 1800, tags: ['JavaScript'] }, { slug: 'two', stats: { plays: 0 }, durationSec: 0, tags: ['how-to'] }], links: { next: 'c2' } } },
  publishPost: accepts,
  runSql: accepts,
}

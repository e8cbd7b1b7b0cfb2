// The tools that the edge programs call: a clinic, a fleet, a payroll, a school, a hotel and a power company.
// As with most people's tools, none is marked as a read, none has an output schema, and few have an input schema.
const object = (properties) => ({ type: 'object', properties })
const [string, boolean] = ['string', 'boolean'].map((type) => ({ type }))
const reply = (value) => ({ execute: () => value })
const accepts = (inputSchema) => ({ inputSchema, execute: () => ({ accepted: true, reference: 'R-1' }) })

// prettier-ignore
const trips = [
  { tripId: 't1', vehicleId: 'v1', distanceKm: 120, fuelLitres: 9.5, startedAt: '2026-03-01T08:00:00Z', tollCents: 450 },
  { tripId: 't2', vehicleId: 'v2', distanceKm: 0, fuelLitres: 0, startedAt: '2026-03-01T09:00:00Z' },
  { tripId: 't3', vehicleId: 'v1', distanceKm: 64, fuelLitres: 5, startedAt: '2026-03-02T07:30:00Z' },
]
// prettier-ignore
const bookings = [
  { ref: 'B1', guest: { fullName: 'Ines Paz', email: 'ines@guest.example' }, state: 'CHECKED_IN', nights: 2, rate: { amount: 140, currency: 'EUR' }, extras: [{ kind: 'late-checkout', price: 20 }] },
  { ref: 'B2', guest: { fullName: 'Tom Uy', email: null }, state: 'CANCELLED', nights: 1, rate: { amount: 90, currency: 'GBP' }, extras: [] },
  { ref: 'B3', guest: { fullName: 'Nan Wu', email: 'nan@guest.example' }, state: 'CONFIRMED', nights: 4, rate: { amount: 110, currency: 'EUR' }, extras: [] },
]

// prettier-ignore
export const tools = {
  listAppointments: reply([
    { id: 'a1', patient_id: 'p1', status: 'completed', starts_at: '2026-03-02T09:00:00Z', fee_cents: 6000, clinician: { name: 'Dr Roy', room: 4 } },
    { id: 'a2', patient_id: 'p2', status: 'no_show', starts_at: '2026-03-02T10:00:00Z', fee_cents: 6000, clinician: { name: 'Dr Roy', room: 4 } },
    { id: 'a3', patient_id: 'p3', status: 'booked', starts_at: '2026-03-09T10:00:00Z', fee_cents: 4500, clinician: null, copay_cents: 500 },
  ]),
  listPatients: reply({ patients: [
    { id: 'p1', given_name: 'Mia', mobile: '+4711', born: '1980-04-02', allergies: ['latex'], insurer: { name: 'Vita' } },
    { id: 'p2', given_name: 'Noor', mobile: '+4722', born: '14/07/1991', allergies: [] },
    { id: 'p3', given_name: 'Olle', mobile: '+4733', born: '2001-11-30', allergies: [], insurer: { name: 'Sana' } },
  ] }),
  getLabs: reply([{ patient_id: 'p1', hba1c: 6.1 }, { patient_id: 'p2', ldl: 90 }]),
  sendSms: accepts(),
  listVehicles: reply([
    { id: 'v1', plate: 'EL 100', fuelType: 'Diesel', odometerKm: 88000, inService: true, lastService: { on: '2025-10-01', km: 70000 } },
    { id: 'v2', plate: 'EL 200', fuelType: 'Plug-in Hybrid', odometerKm: 1200, inService: false, lastService: null },
  ]),
  listTrips: { execute: ({ pageToken } = {}) => pageToken ? { trips: trips.slice(2) } : { trips: trips.slice(0, 2), nextPageToken: 'n2' } },
  updateVehicle: accepts(),
  bookService: accepts(object({ vehicleId: string, date: string, notes: string, courtesyCar: boolean })),
  listEmployees: reply({ data: [
    { id: 1, name: 'Ana', contract: 'full_time', pay: { hourly: 30, currency: 'USD' }, department: 'R&D' },
    { id: 2, name: 'Ben', contract: 'part_time', pay: { hourly: 22, currency: 'CAD' }, department: 'Sales', bonus: 100 },
  ], meta: { total: 2, next: null } }),
  getTimesheet: reply('Employee ID,Hours Worked,Overtime,Week\r\n1,40,2,2026-W09\r\n2,18.5,,2026-W09\r\n'),
  getBankStatement: reply('Date;Description;Amount;Type\n2026-03-01;Rent;-900.00;DEBIT\n2026-03-02;Invoice 7;"1,250.00";CREDIT\n'),
  getRates: reply({ USD: 1, EUR: 1.08, GBP: 1.27 }),
  createPayment: accepts(),
  listStudents: reply([
    { studentId: 's1', name: 'Kai', year: 9, scores: [71, 88], guardian: { email: 'k@home.example' }, enrolment: 'active' },
    { studentId: 's2', name: 'Lea', year: 10, scores: [], guardian: { email: 'l@home.example' }, enrolment: 'on-leave' },
  ]),
  getAttendance: reply('student,date,present\ns1,2026-03-02,yes\ns2,2026-03-02,no\n'),
  postGrade: accepts(),
  sendEmail: accepts(object({ to: string, subject: string, body: string })),
  listBookings: { execute: ({ page = 1 } = {}) => ({ items: bookings.slice(page * 2 - 2, page * 2), page, total_pages: 2 }) },
  getRoom: { execute: ({ number }) => number > 102 ? Promise.reject(new Error(`no room ${number}`)) : { number, beds: 2, housekeeping: 'clean' } },
  chargeGuest: accepts(),
  listMeters: { execute: ({ after } = {}) => after ? { meters: [{ serial: 'm3', tariff: 'time_of_use', readings: [{ kwh: 7, at: 1772400000 }] }], paging: { more: false } } : { meters: [{ serial: 'm1', tariff: 'flat', readings: [{ kwh: 12, at: 1772400000 }, { kwh: 15, at: 1772486400 }] }, { serial: 'm2', tariff: 'time_of_use', readings: [] }], paging: { more: true, after: 'm2' } } },
  listOutages: reply({ outages: [], checked: '2026-03-03T00:00:00Z' }),
  getFirmwareLog: reply([{ serial: 'm1', line: 'calibration factor is NaN' }, { serial: 'm2', line: 'boot ok' }]),
  createTicket: accepts(),
  writeFile: accepts(),
}

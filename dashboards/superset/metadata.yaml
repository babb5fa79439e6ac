version: 1.0.0
type: Dashboard
timestamp: '2027-01-01T00:00:00+00:00'

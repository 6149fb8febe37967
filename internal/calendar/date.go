package calendar

import "time"

// maxYear is a little past the ends of query.AllTime, and well short of overflow.
const maxYear = 150_000_000

// daysBefore counts the days of a common year before each month, from January as 1.
var daysBefore = [...]int64{1: 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

func isLeap(year int64) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

func daysIn(year, month int64) int64 {
	if month == 2 && isLeap(year) {
		return 29
	}
	return daysBefore[month+1] - daysBefore[month]
}

// midnight returns the wall time at which a date starts. The day may run past the month's end.
func midnight(year, month, dayOfMonth int64) int64 {
	const leapDaysBefore1970 = 477
	last := year // the last year whose February has passed
	if month <= 2 {
		last--
	}
	centuries := floorDiv(last, 100)
	leapDays := last>>2 - centuries + centuries>>2 - leapDaysBefore1970
	return ((year-1970)*365 + leapDays + daysBefore[month] + dayOfMonth - 1) * day
}

// monthDate, ordinalDate and weekDate each return the start of a date, and whether it exists.
func monthDate(year, month, dayOfMonth int64) (wall int64, ok bool) {
	if month < 1 || month > 12 || dayOfMonth < 1 || dayOfMonth > daysIn(year, month) {
		return 0, false
	}
	return midnight(year, month, dayOfMonth), true
}

func ordinalDate(year, dayOfYear int64) (wall int64, ok bool) {
	wall = midnight(year, 1, dayOfYear)
	return wall, dayOfYear >= 1 && wall < midnight(year+1, 1, 1)
}

func weekDate(year, weekOfYear, dayOfWeek int64) (wall int64, ok bool) {
	wall = firstMonday(year) + (weekOfYear-1)*week + (dayOfWeek-1)*day
	return wall, weekOfYear >= 1 && dayOfWeek >= 1 && dayOfWeek <= 7 && wall < firstMonday(year+1)
}

// firstMonday returns the start of a year's ISO week 1, which is the week of 4 January.
func firstMonday(year int64) int64 {
	fourth := midnight(year, 1, 4)
	return fourth - (weekday(fourth)-1)*day
}

// weekday counts from Monday as 1. 1970 began on a Thursday.
func weekday(wall int64) int64 { return floorMod(floorDiv(wall, day)+3, 7) + 1 }

func dateOf(wall int64) (year, month, dayOfMonth int64) {
	y, m, d := time.UnixMilli(wall).UTC().Date()
	return int64(y), int64(m), int64(d)
}

// addMonths keeps the time of day, and the day of the month unless the new month is too short.
func addMonths(wall, months int64) int64 {
	if months == 0 {
		return wall
	}
	year, month, dayOfMonth := dateOf(wall)
	months += month - 1
	year, month = year+floorDiv(months, 12), floorMod(months, 12)+1
	return midnight(year, month, min(dayOfMonth, daysIn(year, month))) + floorMod(wall, day)
}

// MonthsBetween returns the whole months from one instant to another, toward zero, in UTC.
func MonthsBetween(from, to int64) int64 {
	if to < from {
		return -MonthsBetween(to, from)
	}
	fromYear, fromMonth, _ := dateOf(from)
	toYear, toMonth, _ := dateOf(to)
	months := (toYear-fromYear)*12 + toMonth - fromMonth
	if addMonths(from, months) > to {
		months--
	}
	return months
}

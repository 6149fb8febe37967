package expr_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/ogham/ogham/column"
	"github.com/ogham/ogham/internal/expr"
	"github.com/ogham/ogham/query"
)

var functionCases = map[string]string{
	"comparisons": `
		eq(1, 1) => true
		eq(1, 1.0) => true
		eq(1, 1.5) => false
		eq(1, null) => null
		eq(null, 'x') => null
		eq(-0.0, 0.0) => true
		eq(NaN, NaN) => true
		gt(NaN, Infinity) => true
		lt(MAX, NaN) => true
		eq(9007199254740993, 9007199254740992.0) => false
		gt(9007199254740993, 9007199254740992.0) => true
		lt(9007199254740992.0, 9007199254740993) => true
		lt(MAX, 9223372036854775808.0) => true
		gt(-2, -2.5) => true
		gt(MAX, MAX) => false
		lt(MIN, MIN) => false
		le(MIN, MIN) => true
		ge(2, 3) => false
		eq(0.1f, 0.1) => true
		eq(0.1f, '0.1') => true
		lt(0.1f, 1.0E300) => true
		lt('Z', 'a') => true
		lt('10', '9') => true
		lt('10', 9) => false
		eq('9007199254740993', 9007199254740992) => false
		eq(7, 'seven') => false
		lt(7, 'seven') => null
		eq(true, 'TRUE') => true
		eq(true, 1) => true
		eq(2024-03-01T00:00:00Z, '2024-03') => true
		eq(2024-03-01T00:00:00Z, '1709251200000') => true
		gt(2024-03-01T00:00:00Z, 'yesterday') => error: "yesterday" is compared with a time
		in(2, [1, 2.0]) => true
		in(3, [1, 2, 'x']) => false
		in(1025, [1, 1025, 2049]) => true
		in(3073, [1, 1025, 2049]) => false
		in(0, ['x']) => false
		in(3, [1, null]) => null
		in(1, [1, null]) => true
		in(null, [1]) => null
		in(null, []) => false
		in(1, null) => null
		in('2', [1, 2]) => true
		in('b', ['a', 'b']) => true
		in(0.1f, [0.1]) => true
		in(-0.0, [0]) => true
		in(2024-03-01T00:00:00Z, ['2024-03-01']) => true
		in(1, 1) => error: argument 2 must be a list
		range(5, 5, 6, false, true) => true
		range(5, 5, 6, true, true) => false
		range(5, 4.5, null, true, null) => true
		range(5, 6, 4, false, false) => false
		range(null, null, null, false, false) => null
		range('b', 'a', 'b', false, true) => false
		is_null(null) => true
		is_null('') => false`,
	"patterns": `
		like('abc', 'a%') => true
		like('abc', 'ab') => false
		like('abc', 'abc') => true
		like('abc', 'A%') => false
		like('aba', 'ab%ba') => false
		like('xaybz', '%a%b%') => true
		like('a😀c', 'a_c') => true
		like('abc', 'a._') => false
		like('', '%') => true
		like('5%', '5!%', '!') => true
		like('55', '5!%', '!') => false
		like('a\b', 'a\b') => true
		like('a', 'a!', '!') => error: ends with its escape
		like('a', null) => null
		like(123, '1%') => true
		regex('abc', 'b.') => true
		regex('abc', '^b') => false
		regex('abc', '(') => error: missing closing )
		contains('abc', 'B') => false
		contains('ΟΔΟΣ', 'οδος', true) => true
		regex_extract('a12b', '([0-9])([0-9])', 2) => '2'
		regex_extract('a12b', '[0-9]+') => '12'
		regex_extract('b', '(a)|b', 1) => null
		regex_extract('b', 'a', 1) => error: has no group 1
		regex_replace('a1b2', '([0-9])', '<$1x$10>') => 'a<1x10>b<2x20>'
		regex_replace('ab', '(?P<x>a)', '${x}\$') => 'a$b'
		regex_replace('ab', 'a', '$2') => error: names no group
		lookup('b', ['a', 'b'], [1, 2.5]) => 2.5
		lookup(7, ['7'], ['seven']) => 'seven'
		lookup('c', ['a'], ['x']) => null
		lookup('c', [], []) => null
		lookup('c', ['a'], []) => error: differ in length`,
	"logic": `
		not(null) => null
		not('false') => true
		and(null, false) => false
		and(null, true) => null
		and(true, 2, 'true') => true
		or(null, true) => true
		or(null, false) => null
		or(false, false) => false
		is_true(null) => false
		case(null, 1, true, 2, 3) => 2
		case(false, 1) => null
		case(true, 1, 2.5) => 1.0
		case(true, 1, 'x') => '1'
		case(true, 1, div(1, 0)) => 1
		case(false, 1, div(1, 0)) => error: division by zero
		coalesce(null, null) => null
		coalesce(null, '2024-03-01', 1970-01-01T00:00:00Z) => 2024-03-01T00:00:00.000Z
		nullif(1, 1.0) => null
		nullif(1, null) => 1
		greatest(1, null, 2.5) => 2.5
		greatest(10, '9') => '9'
		least(3, null, true) => 1
		least(null) => null
		cast('12.9', 'long') => 12
		cast('9007199254740993', 'long') => 9007199254740993
		cast(1.0E19, 'long') => null
		cast(0.1, 'float') => 0.1f
		cast(1.0E10, 'string') => '1.0E10'
		cast('x', 'double') => null
		cast('2024-03-01T01:00+01:00', 'time') => 2024-03-01T00:00:00.000Z
		cast('1000', 'time') => 1970-01-01T00:00:01.000Z
		cast(MAX, 'time') => null
		cast(1970-01-01T00:00:01Z, 'string') => '1000'
		cast(1, 'sketch') => error: cannot cast to "sketch"`,
	"numbers": `
		add(1, true) => 2
		add(1, '2') => 3.0
		add(1, null) => null
		add(MAX, 1) => error: overflows a long, for 9223372036854775807 and 1
		add(MIN, MAX) => -1
		add(1) => error: takes 2 arguments, not 1
		sub(MIN, 1) => error: overflows
		sub(0.5f, 2) => -1.5
		mul(-4611686018427387904, 2) => -9223372036854775808
		mul(4611686018427387904, 2) => error: overflows
		mul(MIN, -1) => error: overflows
		mul(-3, -4) => 12
		mul(1.5, 2) => 3.0
		div(-7, 2) => -3
		div(1, 0) => error: div: division by zero
		div(null, 0) => null
		div(MIN, -1) => error: overflows
		div(1.0, 0) => Infinity
		power(3, 39) => 4052555153018976267
		power(-2, 63) => -9223372036854775808
		power(-1, MAX) => -1
		power(2, 63) => error: overflows
		power(2, -1) => error: negative
		power(4, 0.5) => 2.0
		add_or_concat('1', '2') => '12'
		add_or_concat('1', 2) => 3.0
		add_or_concat(1, 2) => 3
		mod(-7, 2) => -1
		mod(MIN, -1) => 0
		mod(1, 0) => error: division by zero
		mod(7.5, 2) => 1.5
		neg(MIN) => error: overflows
		neg(2.5) => -2.5
		abs(MIN) => error: overflows
		abs(-3) => 3
		sign(-3) => -1
		sign(0.5) => 1.0
		floor(-0.5) => -1.0
		floor(MAX) => 9223372036854775807
		ceil(0.5) => 1.0
		round(2.5) => 3.0
		round(-0.4) => 0.0
		round(2.675, 2) => 2.68
		round(9.995, 2) => 10.0
		round(0.005, 2) => 0.01
		round(0.0005, 2) => 0.0
		round(-1250.0, -2) => -1300.0
		round(0.1, MAX) => 0.1
		round(5.0, MIN) => 0.0
		round(NaN, 1) => NaN
		round(-1250, -2) => -1300
		round(1249, -2) => 1200
		round(1249, 2.0) => 1249
		round(MAX, -1) => error: overflows
		round(MAX, -19) => error: overflows
		round(MAX, MIN) => 0
		truncate(0.29, 2) => 0.29
		truncate(-2.679, 2) => -2.67
		truncate(1299, -2) => 1200
		pow(2, 10) => 1024.0
		sqrt(-1) => NaN
		cbrt(27) => 3.0
		exp(0) => 1.0
		ln(1) => 0.0
		log10(1000) => 3.0
		log10(0.001) => -3.0
		log10(0) => -Infinity
		round(sin(1), 4) => 0.8415
		round(cos(1), 4) => 0.5403
		round(tan(1), 4) => 1.5574
		round(cot(1), 4) => 0.6421
		round(asin(0.5), 4) => 0.5236
		round(acos(0.5), 4) => 1.0472
		round(atan(1), 4) => 0.7854
		round(atan2(1, -1), 4) => 2.3562
		round(sinh(1), 4) => 1.1752
		round(cosh(1), 4) => 1.5431
		round(tanh(1), 4) => 0.7616
		degrees(pi()) => 180.0
		radians(180) => 3.141592653589793
		bit_and(6, 3) => 2
		bit_or(6, 3) => 7
		bit_xor(6, 3) => 5
		bit_not(0) => -1
		shift_left(1, 65) => 2
		shift_right(-8, 1) => -4`,
	"text": `
		concat('a', 1, 2.0) => 'a12.0'
		concat('a', null) => null
		length('é😀') => 2
		substring('héllo', 2, 3) => 'éll'
		substring('hello', 9) => ''
		substring('hello', 0, 2) => 'h'
		substring('hello', -1, 4) => 'he'
		substring('hello', MIN, MAX) => ''
		substring('hello', 2, MAX) => 'ello'
		substring('hello', 1, -1) => error: negative
		left('héllo', 2) => 'hé'
		left('a', -1) => error: negative
		right('héllo', 4) => 'éllo'
		right('héllo', MAX) => 'héllo'
		strpos('ééab', 'b') => 4
		strpos('abab', 'a', 2) => 3
		strpos('ab', 'c') => 0
		upper('Straße') => 'STRASSE'
		upper('abc1') => 'ABC1'
		lower('ΟΔΟΣ') => 'οδος'
		trim('  a b ') => 'a b'
		ltrim('éxaé', 'xé') => 'aé'
		rtrim(' a ') => ' a'
		replace('aaa', 'aa', 'b') => 'ba'
		replace('é😀', '', '-') => '-é-😀-'
		lpad('é', 4, 'ab') => 'abaé'
		lpad('hello', 2) => 'he'
		lpad('a', 3, '') => 'a'
		rpad('a', 3) => 'a  '
		rpad('a', -1) => ''
		repeat('ab', 3) => 'ababab'
		repeat('ab', -1) => ''
		repeat('', MAX) => ''
		reverse('aé😀') => '😀éa'
		parse_long('+12') => 12
		parse_long('-9223372036854775808') => -9223372036854775808
		parse_long('9223372036854775808') => null
		parse_long('1.0') => null
		parse_long('-0xff', 16) => -255
		parse_long('1', 37) => error: radix`,
	"growth": `
		length(repeat('a', 1048576)) => 1048576
		repeat('a', 1048577) => error: longer than 1 MiB
		repeat('ab', MAX) => error: longer than 1 MiB
		lpad('a', MAX, 'é') => error: longer than 1 MiB
		rpad('a', 1048577) => error: longer than 1 MiB
		concat('a', repeat('a', 1048576)) => error: longer than 1 MiB
		replace('aaa', '', repeat('a', 500000)) => error: longer than 1 MiB
		regex_replace('aaa', 'a', repeat('a', 500000)) => error: longer than 1 MiB
		list_join(split('a,b,c', ','), repeat('a', 600000)) => error: longer than 1 MiB`,
	"lists": `
		split('a,,b', ',') => ['a', '', 'b']
		split('é😀', '') => ['é', '😀']
		split(null, ',') => null
		list_length(['a', null]) => 2
		list_length('a') => 1
		list_length([]) => null
		list_item([4, 5], 2) => 5
		list_item([4, 5], 3) => null
		list_item([4, 5], [1, 2]) => error: not a list
		list_contains([4, null], 5) => false
		list_contains([4, 5], '5') => true
		list_join(list_distinct(split('b,a,b,,a', ',')), '-') => '-a-b'
		list_join([4, null, 'x'], '-') => '4-x'`,
	"time": `
		time_floor(2024-03-10T20:00:00Z, <P1D in America/Los_Angeles>) => 2024-03-10T08:00:00.000Z
		time_floor('1969-12-31T23:59', <PT1H>) => 1969-12-31T23:00:00.000Z
		time_floor(0, <P1X>) => error: not an ISO 8601 period
		time_floor(0, 'P1D') => error: must be a granularity
		add(0, <P1D>) => error: cannot be used as a value
		time_ceil(2024-03-01T00:00:00Z, <P1M>) => 2024-03-01T00:00:00.000Z
		time_ceil(2024-03-01T00:00:01Z, <P1M>) => 2024-04-01T00:00:00.000Z
		time_shift(2024-01-31T00:00:00Z, 'P1M', 1) => 2024-02-29T00:00:00.000Z
		time_shift(2024-03-10T20:00:00Z, 'P1D', -1, 'America/Los_Angeles') => 2024-03-09T21:00:00.000Z
		time_shift(0, 'P1Y', MAX) => error: too far from the present
		time_extract(-1, 'EPOCH') => -1
		time_extract(-1, 'millisecond') => 999
		time_extract(0, 'minute', 'Asia/Kolkata') => 30
		time_extract(2021-01-03T00:00:00Z, 'dow') => 7
		time_extract(2021-01-03T00:00:00Z, 'week') => 53
		time_extract(2021-01-03T00:00:00Z, 'isoyear') => 2020
		time_extract(2021-12-31T00:00:00Z, 'doy') => 365
		time_extract(2021-09-30T00:00:00Z, 'quarter') => 3
		time_extract(2029-01-01T00:00:00Z, 'decade') => 202
		time_extract(2000-12-31T00:00:00Z, 'century') => 20
		time_extract(2001-01-01T00:00:00Z, 'millennium') => 3
		time_extract(0, 'fortnight') => error: unknown unit "fortnight"
		time_extract(0, 'day', 'Mars/Olympus') => error: unknown time zone
		time_diff('month', 2024-01-31T00:00:00Z, 2024-02-29T00:00:00Z) => 1
		time_diff('year', 2024-03-01T00:00:00Z, 2022-03-02T00:00:00Z) => -1
		time_diff('day', 0, -86399999) => 0
		time_format(0) => '1970-01-01T00:00:00.000Z'
		time_format(0, null, '+05:45') => '1970-01-01T05:45:00.000+05:45'
		time_format(0, 'EEE d MMM yy') => 'Thu 1 Jan 70'
		time_parse('2024-03-01 12:00', null, 'Europe/Paris') => 2024-03-01T11:00:00.000Z
		time_parse('1.5', 'posix') => 1970-01-01T00:00:01.500Z
		time_parse(20240301, 'yyyyMMdd') => 2024-03-01T00:00:00.000Z
		time_parse('2024-02-30') => null`,
}

// Each case runs as a constant, and with its first argument in a column, which takes other paths.
func TestFunctions(t *testing.T) {
	for name, table := range functionCases {
		t.Run(name, func(t *testing.T) {
			eachCase(t, table, func(e query.Expr, check func(string)) {
				check(run(&column.Batch{Len: 1}, e))
				if e.Op == "time_diff" || e.Args[0].Op != query.OpLiteral {
					return
				}
				v, err := column.Of(e.Args[0].Value)
				if err != nil {
					t.Fatal(err)
				}
				e.Args[0] = query.Col("x")
				check(run(new(column.Batch).Add("x", v), e))
			})
		})
	}
}

func TestEveryBuiltinIsDocumentedAndTested(t *testing.T) {
	page, err := os.ReadFile("../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	documented, tested := map[string]bool{}, map[string]bool{}
	for _, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAll(page, -1) {
		for _, match := range regexp.MustCompile("`(\\w+)\\(").FindAllSubmatch(cell, -1) {
			documented[string(match[1])] = true
		}
	}
	for _, table := range functionCases {
		eachCase(t, table, func(e query.Expr, _ func(string)) {
			e.Walk(func(e query.Expr) bool { tested[e.Op] = true; return true })
		})
	}
	for name := range expr.Builtins {
		if !documented[name] || !tested[name] {
			t.Errorf("%s: documented %v, tested %v", name, documented[name], tested[name])
		}
		delete(documented, name)
	}
	if len(documented) > 0 {
		t.Errorf("documented, but not defined: %v", slices.Sorted(maps.Keys(documented)))
	}
}

func TestLists(t *testing.T) {
	batch := batchOf(t, "tags", "['a', 'b'] ['c'] [] [null, 'a']", "other", "['x'] ['y', 'z'] ['w'] ['u', 'v']", "n", "1 2 3 4")
	checkTable(t, batch, `
		upper(tags) => ['A', 'B'] 'C' null [null, 'A']
		div(length(tags), 2.0) => [0.5, 0.5] 0.5 null [null, 0.5]
		concat(tags, n) => ['a1', 'b1'] 'c2' null [null, 'a4']
		eq(tags, 'a') => true false null true
		eq(tags, 'b') => true false null null
		not(eq(tags, 'a')) => false true null false
		and(eq(tags, 'a'), eq(tags, 'b')) => true false null null
		range(tags, 'aa', 'ab', false, false) => false false null null
		is_null(tags) => false false true true
		concat(upper(tags), tags) => ['Aa', 'Bb'] 'Cc' null [null, 'Aa']
		coalesce(lookup(tags, ['a'], ['A']), tags, '-') => ['A', 'b'] 'c' '-' ['-', 'A']
		concat(tags, other) => error: row 4: concat: two arguments hold different lists
		case(lt(n, 4), concat(concat(tags, other), tags)) => ['axa', 'bxb'] ['cyc', 'czc'] null null
		case(eq(tags, 'a'), tags, other) => ['a', 'b'] ['y', 'z'] 'w' [null, 'a']
		concat(case(eq(n, 1), tags, '-'), tags) => ['aa', 'bb'] '-c' null [null, '-a']
		case(lt(n, 4), coalesce(tags, other)) => ['a', 'b'] 'c' 'w' null
		list_length(tags) => 2 1 null 2
		list_item(tags, n) => 'a' null null null
		list_join(upper(tags), '+') => 'A+B' 'C' null 'A'
		div(1, sub(length(tags), sub(n, 3))) => error: row 4: div: division by zero`)
}

func TestRawValuesKeepTheirKinds(t *testing.T) {
	checkTable(t, batchOf(t, "raw", "7 2.5 '3' 'x' null [1, 0.5]"), `
		raw => 7 2.5 '3' 'x' null [1, 0.5]
		div(raw, 2) => 3 1.25 1.5 null null [0, 0.25]
		round(raw) => 7 3.0 3.0 null null [1, 1.0]
		gt(raw, 2.75) => true false true null null false
		in(raw, [3, 0.5]) => false false true null null true
		coalesce(raw, false) => 7 2.5 '3' 'x' false [1, 0.5]
		nullif(raw, 3) => 7 2.5 null 'x' null [1, 0.5]
		least(raw, 4) => 4 2.5 '3' 4 4 [1, 0.5]
		case(eq(raw, 7), 'seven', raw) => 'seven' 2.5 '3' 'x' null [1, 0.5]
		concat(raw, '') => '7' '2.5' '3' 'x' null ['1', '0.5']`)
}

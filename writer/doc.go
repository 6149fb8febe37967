// Package writer turns batches of events into segment files, in bounded memory.
//
//	the caller's goroutine                in the background        in the background
//	derive, filter, convert, lift, group  ->  sort and emit a table  ->  cut runs into files
//
// Rows are grouped in a table, which is sealed when it is full or, while events come in order of
// time, as soon as time moves on. A sealed table whose rows all follow those before it extends the
// current sorted run, and any other starts a new one. Runs are written as ordinary segments. So a
// partition that only one run touches is written once, and Finish merges the others by feeding their
// runs through the same steps, a range of keys at a time.
//
// The same batches and options give the same bytes, whatever the number of workers.
package writer

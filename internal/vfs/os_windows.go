package vfs

// syncDir does nothing, as Windows refuses to flush a directory that os.Open opened.
func syncDir(string) error { return nil }

package tempdir

// removeAtExit leaves the folder to the next run.
func removeAtExit(string) (stop func()) { return func() {} }

"""`slicecosim benchmark`: agents on the standard tasks, under a versioned protocol."""

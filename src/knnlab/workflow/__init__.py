"""The jobs that studies need, the steps that do them, and the runner of those steps."""

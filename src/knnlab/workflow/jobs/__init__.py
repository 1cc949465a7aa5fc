"""Each rule's inputs and arguments, as functions of a plan and a job's wildcards `w`.

A job is given only its own slice of the config, so that other changes do not rerun it.
"""

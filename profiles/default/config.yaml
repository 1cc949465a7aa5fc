# Snakemake applies these to every run of the Snakefile beside this folder.
keep-going: true        # a failed download stops only the jobs that need it
rerun-incomplete: true  # carry on after a kill
nolock: true            # its lock outlives a kill; knnlab holds one that does not
show-failed-logs: true  # so that its log on disk has the cause
scheduler: greedy
max-checksum-file-size: 2GB  # so that touching a large file reruns nothing

keep-going: true
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy # the default solver takes longer than many of the jobs
max-checksum-file-size: 2000000000 # judge inputs by content, so that touching one reruns nothing

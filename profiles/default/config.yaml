keep-going: true
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy # the default solver takes longer than many of the jobs

# A study of your own table, here a made-up one from `fairrep example`. It needs no download:
#   snakemake --cores all loans --configfile examples/study.yaml
studies:
  loans:
    file: examples/loans.csv
    target: repaid
    sensitive: [sex]
    methods: [raw, leace, linear-sarl, guarded]

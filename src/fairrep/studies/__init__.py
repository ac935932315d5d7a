"""The replication: data sets, sweeps, protocols, selection and claims."""

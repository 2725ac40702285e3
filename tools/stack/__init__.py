"""The deployment as local processes. Commands, settings and probes come from deploy/ and k8s/."""

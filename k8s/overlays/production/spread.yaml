# The replicas of one Deployment go to different nodes where they can.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: spread
spec:
  template:
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: conceptmine}
          matchLabelKeys: [pod-template-hash]

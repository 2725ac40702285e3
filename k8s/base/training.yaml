# The miners take up the new model with their next batch.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: conceptmine-train
spec:
  schedule: "0 3 * * *"
  jobTemplate:
    spec:
      backoffLimit: 1
      # A run that hangs must not block the next.
      activeDeadlineSeconds: 21600
      template:
        metadata:
          labels: {app.kubernetes.io/component: train}
        spec:
          containers:
            - name: conceptmine
              args: [train]
              # It mines the whole store again: see 10 million clicks under Mining in docs/figures.md.
              resources:
                requests: {cpu: "2", memory: 2Gi}
                limits: {memory: 4Gi}

# These never run by themselves. They give a job the image, settings and secrets of the other pods:
#   kubectl create job doctor --from cronjob/conceptmine-doctor
apiVersion: batch/v1
kind: CronJob
metadata:
  name: conceptmine-doctor
spec:
  suspend: true
  schedule: "@yearly"
  jobTemplate:
    spec:
      backoffLimit: 0
      ttlSecondsAfterFinished: 600
      template:
        metadata:
          labels: {app.kubernetes.io/component: doctor}
        spec:
          containers:
            - name: conceptmine
              args: [doctor, --index, $(ARTICLES_INDEX)]
              resources:
                requests: {cpu: 100m, memory: 512Mi}
                limits: {memory: 2Gi}
---
# A pod with the backups, for `kubectl exec`. It ends after 4 hours, and so frees their volume.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: conceptmine-shell
spec:
  suspend: true
  schedule: "@yearly"
  jobTemplate:
    spec:
      backoffLimit: 0
      ttlSecondsAfterFinished: 0
      template:
        metadata:
          labels: {app.kubernetes.io/component: shell}
        spec:
          terminationGracePeriodSeconds: 1
          containers:
            - name: conceptmine
              command: [sleep, 4h]
              resources:
                requests: {cpu: 100m, memory: 1Gi}
                limits: {memory: 4Gi}
              volumeMounts:
                - {name: backups, mountPath: /backups}
          volumes:
            - name: backups
              persistentVolumeClaim: {claimName: conceptmine-backups}

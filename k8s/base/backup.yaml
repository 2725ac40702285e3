# A copy of the store each night, before the training. Copies older than a week go once a new one is whole.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: conceptmine-backup
spec:
  schedule: "0 1 * * *"
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 21600
      template:
        metadata:
          labels: {app.kubernetes.io/component: backup}
        spec:
          containers:
            - name: conceptmine
              command:
                - sh
                - -ec
                - |
                  # A copy that was killed has left its draft.
                  rm -rf /backups/.*.db.*
                  conceptmine store copy "/backups/$(date -u +%F-%H%M%S).db"
                  for copy in /backups/*.db; do find "$copy" -mtime +6 -delete; done
              resources:
                requests: {cpu: "1", memory: 1Gi}
                limits: {memory: 4Gi}
              volumeMounts:
                - {name: backups, mountPath: /backups}
          volumes:
            - name: backups
              persistentVolumeClaim: {claimName: conceptmine-backups}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: conceptmine-backups
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
